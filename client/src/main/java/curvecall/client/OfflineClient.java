package curvecall.client;

import curvecall.io.media.Burst;
import curvecall.io.media.MediaSink;
import curvecall.io.media.PacketFile;
import curvecall.io.system.Json;
import curvecall.rtp.packet.StreamDescription;
import curvecall.rtp.payload.MediaFormat;
import curvecall.rtp.payload.MediaPacket;
import java.io.IOException;
import java.nio.file.Path;

/** Stores a packet file's media as a call would have. Arguments: the file, its format, a folder. */
public final class OfflineClient {
  private OfflineClient() {}

  public static void main(String[] args) {
    try {
      store(Path.of(args[0]), Json.parse(args[1], MediaFormat.class), Path.of(args[2]));
    } catch (IOException e) {
      System.err.println(e.getMessage());
      System.exit(2);
    }
  }

  private static void store(Path file, MediaFormat format, Path folder) throws IOException {
    try (PacketFile packets = new PacketFile(file.getFileName().toString(), file);
        MediaSink sink = MediaSink.create(folder, new StreamDescription(format, 0, 0, 0))) {
      long seq = 0;
      for (Burst burst = packets.next(); burst != null; burst = packets.next()) {
        for (MediaPacket packet : burst.packets()) {
          sink.add(seq++, packet);
        }
      }
    }
  }
}
