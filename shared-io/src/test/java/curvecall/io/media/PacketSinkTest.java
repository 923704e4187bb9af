package curvecall.io.media;

import static org.junit.jupiter.api.Assertions.assertEquals;

import curvecall.rtp.payload.FrameType;
import curvecall.rtp.payload.MediaPacket;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PacketSinkTest {
  @Test
  void packetsAreStoredAsTheyCome(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("received.packets");
    try (PacketSink sink = new PacketSink(file)) {
      sink.add(1, new MediaPacket(7, true, HexFormat.of().parseHex("aabb")));
      sink.add(0, new MediaPacket(1, false, new byte[0], 13, FrameType.SIDE));
    }
    String records =
        "0000000000000001 00000007 01 00 0002 aabb 0000000000000000 00000001 00 01 0000";
    assertEquals(records.replace(" ", ""), HexFormat.of().formatHex(Files.readAllBytes(file)));
  }
}
