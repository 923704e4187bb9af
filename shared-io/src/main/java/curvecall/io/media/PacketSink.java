package curvecall.io.media;

import curvecall.rtp.payload.MediaPacket;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * Packets as they came, for the runner to decode: i64 seq, u32 tick, u8 marker, u8 whether it is of
 * another payload type, u16 length, and the payload.
 */
public final class PacketSink implements Closeable {
  private final DataOutputStream out;

  public PacketSink(Path file) throws IOException {
    out =
        new DataOutputStream(
            new BufferedOutputStream(Files.newOutputStream(file, StandardOpenOption.CREATE_NEW)));
  }

  public void add(long seq, MediaPacket packet) throws IOException {
    out.writeLong(seq);
    out.writeInt((int) packet.tick());
    out.writeBoolean(packet.marker());
    out.writeBoolean(packet.isOfAnotherType());
    out.writeShort(packet.payload().length);
    out.write(packet.payload());
  }

  @Override
  public void close() throws IOException {
    out.close();
  }
}
