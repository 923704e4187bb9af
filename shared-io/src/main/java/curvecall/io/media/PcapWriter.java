package curvecall.io.media;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;

/**
 * The call's datagrams as a pcap file of raw IP, with the logs' own times. The IP and UDP headers
 * are rebuilt from the addresses, so capturing needs no privilege.
 */
public final class PcapWriter implements Closeable {
  private static final int NANOSECOND_MAGIC = 0xa1b23c4d;
  private static final int LINKTYPE_RAW = 101;
  private static final int SNAP_LENGTH = 1 << 18;
  private static final int UDP = 17;
  private static final int UDP_HEADER_BYTES = 8;
  private static final int IPV4_HEADER_BYTES = 20;
  private static final int HOP_LIMIT = 64;

  private final DataOutputStream out;
  private final Instant wallAtStart = Instant.now();
  private final long startNs;

  public PcapWriter(Path path, long nowNs) throws IOException {
    startNs = nowNs;
    out =
        new DataOutputStream(
            new BufferedOutputStream(Files.newOutputStream(path, StandardOpenOption.CREATE_NEW)));
    // Version 2.4, and two unused words.
    for (int word : new int[] {NANOSECOND_MAGIC, 0x0002_0004, 0, 0, SNAP_LENGTH, LINKTYPE_RAW}) {
      out.writeInt(word);
    }
  }

  public void add(byte[] datagram, InetSocketAddress from, InetSocketAddress to, long atNs)
      throws IOException {
    ByteBuf addresses =
        Unpooled.wrappedBuffer(from.getAddress().getAddress(), to.getAddress().getAddress());
    int udpLength = UDP_HEADER_BYTES + datagram.length;
    ByteBuf udp =
        Unpooled.buffer()
            .writeShort(from.getPort())
            .writeShort(to.getPort())
            .writeShort(udpLength)
            .writeShort(0)
            .writeBytes(datagram);
    udp.setShort(6, checksum(sum(addresses) + UDP + udpLength + sum(udp)));
    ByteBuf ip = Unpooled.buffer();
    if (from.getAddress() instanceof Inet4Address) {
      ip.writeShort(0x4500)
          .writeShort(IPV4_HEADER_BYTES + udpLength)
          .writeInt(0)
          .writeByte(HOP_LIMIT)
          .writeByte(UDP)
          .writeShort(0)
          .writeBytes(addresses);
      ip.setShort(10, checksum(sum(ip)));
    } else {
      ip.writeInt(6 << 28)
          .writeShort(udpLength)
          .writeByte(UDP)
          .writeByte(HOP_LIMIT)
          .writeBytes(addresses);
    }
    byte[] packet = ByteBufUtil.getBytes(ip.writeBytes(udp));
    Instant at = wallAtStart.plusNanos(atNs - startNs);
    for (int word :
        new int[] {(int) at.getEpochSecond(), at.getNano(), packet.length, packet.length}) {
      out.writeInt(word);
    }
    out.write(packet);
  }

  private static long sum(ByteBuf bytes) {
    long sum = 0;
    for (int i = 0; i < bytes.writerIndex(); i++) {
      sum += (long) bytes.getUnsignedByte(i) << (i % 2 == 0 ? 8 : 0);
    }
    return sum;
  }

  /** RFC 1071's ones' complement sum is addition modulo 65535. Never 0, which UDP reads as none. */
  private static int checksum(long sum) {
    return 0xffff - (int) (sum % 0xffff);
  }

  @Override
  public void close() throws IOException {
    out.close();
  }
}
