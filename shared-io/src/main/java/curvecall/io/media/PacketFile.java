package curvecall.io.media;

import curvecall.io.system.UdpSocket;
import curvecall.rtp.payload.FrameType;
import curvecall.rtp.payload.MediaPacket;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * Plays the packets that the runner has prepared. The file may be larger than memory and may come
 * from another host, so each record is checked as it is read. It is big-endian:
 *
 * <pre>
 * i64 count
 * count records: i64 due_ns, i64 tick, u8 marker, i64 payload's offset in the file, i32 length,
 *   i8 payload type or -1, u8 frame type
 * the payloads, which records may share
 * </pre>
 *
 * Both times count from the stream's start. Consecutive records with one due time are a burst.
 */
public final class PacketFile implements MediaSource {
  private static final int RECORD_BYTES = 31;
  private static final List<FrameType> FRAME_TYPES = List.of(FrameType.values());
  private static final long MAX_DUE_NS = Long.MAX_VALUE / 2;
  private static final long MAX_BURST_BYTES = 24 << 20;

  private final String name;
  private final FileChannel file;
  private final DataInputStream records;
  private final long fileBytes;
  private final long count;
  private DataInputStream payloads;
  private long payloadsPosition = -1;
  private long recordsRead;
  private long nextDueNs;

  /** The name is the medium's, for messages. */
  public PacketFile(String name, Path path) throws IOException {
    this.name = name;
    file = FileChannel.open(path);
    records = new DataInputStream(new BufferedInputStream(Files.newInputStream(path)));
    fileBytes = file.size();
    count = fileBytes < Long.BYTES ? 0 : records.readLong();
    if (count < 1 || count > (fileBytes - Long.BYTES) / RECORD_BYTES) {
      close();
      throw damaged("it is empty or cut short");
    }
    nextDueNs = records.readLong();
  }

  @Override
  public boolean play(Output output, BooleanSupplier wanted) throws IOException {
    return output.sendOnSchedule(this::next, wanted);
  }

  /** Returns null at the end. */
  public Burst next() throws IOException {
    if (recordsRead == count) {
      return null;
    }
    Burst burst = new Burst(new ArrayList<>(1), nextDueNs);
    long bytes = 0;
    while (recordsRead < count && nextDueNs == burst.dueNs()) {
      MediaPacket packet = readPacket();
      burst.packets().add(packet);
      bytes += Burst.heapBytes(packet);
      if (bytes > MAX_BURST_BYTES) {
        throw damaged("over " + (MAX_BURST_BYTES >> 20) + " MB of packets are due at once");
      }
      nextDueNs = ++recordsRead < count ? records.readLong() : MAX_DUE_NS;
    }
    if (burst.dueNs() < 0 || burst.dueNs() > MAX_DUE_NS || nextDueNs < burst.dueNs()) {
      throw damaged("the due times near packet " + recordsRead + " are out of order or range");
    }
    return burst;
  }

  private MediaPacket readPacket() throws IOException {
    long tick = records.readLong();
    int marker = records.readUnsignedByte();
    long offset = records.readLong();
    int length = records.readInt();
    int payloadType = records.readByte();
    int frameType = records.readUnsignedByte();
    if (payloadType < MediaPacket.MAIN_TYPE || frameType >= FRAME_TYPES.size()) {
      throw damaged("packet " + (recordsRead + 1) + " has an impossible type");
    }
    if (marker > 1 || length < 0 || length >= UdpSocket.MAX_DATAGRAM_BYTES) {
      throw damaged("packet " + (recordsRead + 1) + " has an impossible marker or length");
    }
    if (offset < Long.BYTES + count * RECORD_BYTES || offset > fileBytes - length) {
      throw damaged("packet " + (recordsRead + 1) + " lies outside the payloads");
    }
    if (offset != payloadsPosition) {
      payloads =
          new DataInputStream(
              new BufferedInputStream(Channels.newInputStream(file.position(offset))));
    }
    byte[] payload = new byte[length];
    payloads.readFully(payload);
    payloadsPosition = offset + length;
    return new MediaPacket(tick, marker == 1, payload, payloadType, FRAME_TYPES.get(frameType));
  }

  private IOException damaged(String how) {
    return new IOException("the packet file of " + name + " is damaged: " + how);
  }

  @Override
  public void close() throws IOException {
    records.close();
    file.close();
  }
}
