package curvecall.netem.carrier;

import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;

/** As much of RFC 791 as finds RTP in a packet. */
final class Ipv4 {
  private static final int HEADER_BYTES = 20;
  private static final int UDP_HEADER_BYTES = 8;
  private static final int RTP_HEADER_BYTES = 12;
  private static final int FRAGMENT_AT = 6;
  private static final int PROTOCOL_AT = 9;
  private static final int UDP = 17;
  private static final int LOOPBACK = 0x7f00_0001;
  private static final short RTP_PORT = 5004;

  static final int WITH_UDP_HEADER_BYTES = HEADER_BYTES + UDP_HEADER_BYTES;

  private Ipv4() {}

  /** Of UDP between two ports of loopback, without checksums. */
  static void writeHeaders(byte[] packet, int start, int length) {
    ByteBuffer.wrap(packet, start, WITH_UDP_HEADER_BYTES)
        .putInt(0x4500_0000 | length)
        .putInt(0)
        .putInt(64 << 24 | UDP << 16)
        .putInt(LOOPBACK)
        .putInt(LOOPBACK)
        .putShort(RTP_PORT)
        .putShort(RTP_PORT)
        .putInt((length - HEADER_BYTES) << 16);
  }

  /** Its UDP payload, or null if that is not RTP. A later fragment has no header to tell by. */
  static ByteBuf rtpIn(ByteBuf packet) {
    int length = packet.readableBytes();
    int start = 4 * (packet.getByte(0) & 0x0f) + UDP_HEADER_BYTES;
    boolean isUdp =
        length >= Math.max(start, WITH_UDP_HEADER_BYTES) + RTP_HEADER_BYTES
            && packet.getUnsignedByte(0) >> 4 == 4
            && packet.getByte(PROTOCOL_AT) == UDP
            && (packet.getShort(FRAGMENT_AT) & 0x1fff) == 0;
    if (!isUdp || (packet.getByte(start) & 0xc0) != 0x80) {
      return null;
    }
    int second = packet.getUnsignedByte(start + 1);
    boolean isRtcp = second >= 192 && second <= 223; // RFC 5761, section 4
    return isRtcp ? null : packet.slice(start, length - start);
  }
}
