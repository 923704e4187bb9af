package curvecall.client;

import curvecall.rtp.payload.MediaPacket;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Opus as it came, for the runner to decode after the call: tick (4), length (2), payload. */
final class OpusPackets implements MediaFile {
  private final DataOutputStream out;

  OpusPackets(Path path) throws IOException {
    out =
        new DataOutputStream(
            new BufferedOutputStream(Files.newOutputStream(path, StandardOpenOption.CREATE_NEW)));
  }

  @Override
  public void add(long seq, MediaPacket packet) throws IOException {
    out.writeInt((int) packet.tick());
    out.writeShort(packet.payload().length);
    out.write(packet.payload());
  }

  @Override
  public void close() throws IOException {
    out.close();
  }
}
