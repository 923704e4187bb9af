package curvecall.io.media;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import curvecall.rtp.packet.StreamDescription;
import curvecall.rtp.payload.FrameType;
import curvecall.rtp.payload.MediaFormat;
import curvecall.rtp.payload.MediaPacket;
import curvecall.rtp.payload.jpeg.JpegFragment;
import curvecall.rtp.payload.jpeg.JpegFrame;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MediaSinkTest {
  @TempDir Path folder;

  private MediaSink sink(String codec, int channels, long ticks) throws IOException {
    MediaFormat format = new MediaFormat(codec, 8000, channels, 1, ticks);
    return MediaSink.create(folder, new StreamDescription(format, 0, 0, 0));
  }

  private static MediaPacket packet(long tick, String hex) {
    return new MediaPacket(tick, false, HexFormat.of().parseHex(hex));
  }

  private String content(String name, int from) throws IOException {
    byte[] bytes = Files.readAllBytes(folder.resolve(name));
    return HexFormat.of().formatHex(bytes, from, bytes.length);
  }

  @Test
  void samplesGoToTheirPlaceAndLossIsSilence() throws IOException {
    try (MediaSink sink = sink("L16", 1, 4)) {
      sink.add(2, packet(2, "0304"));
      sink.add(0, packet(0, "0102"));
      sink.add(3, packet(3, "05060708")); // reaches past the end
      sink.add(4, new MediaPacket(1, false, new byte[] {9, 9}, 13, FrameType.SIDE));
      assertNull(sink.framesWritten());
    }
    assertEquals("0201000004030000", content("received.wav", 44));
  }

  @ParameterizedTest
  @CsvSource({"PCMU, 00ff80, 848200007c7d", "PCMA, 2ad5aa, 00820800007e"})
  void g711IsExpandedToItsPublishedExtremes(String codec, String codes, String samples)
      throws IOException {
    try (MediaSink sink = sink(codec, 1, 3)) {
      sink.add(0, packet(0, codes));
    }
    assertEquals(samples, content("received.wav", 44));
  }

  @Test
  void channelsAreStoredInTheOrderOfAWav() throws IOException {
    try (MediaSink sink = sink("L16", 4, 1)) {
      sink.add(0, packet(0, "0001000200030004")); // left, centre, right, surround
    }
    assertEquals("0100030002000400", content("received.wav", 68));
  }

  @ParameterizedTest
  @ValueSource(strings = {"OPUS", "VP8"})
  void anyOtherCodecIsStoredAsPackets(String codec) throws IOException {
    try (MediaSink sink = sink(codec, 1, 9)) {
      sink.add(1, packet(7, "aabb"));
      sink.add(0, packet(1, ""));
    }
    assertEquals(
        "0000000000000001"
            + "00000007"
            + "0000"
            + "0002aabb"
            + "00".repeat(8)
            + "00000001"
            + "00000000",
        content("received.packets", 0));
  }

  @Test
  void onlyWholeFramesAreWritten() throws IOException {
    JpegFrame frame = new JpegFrame(true, 16, 16, 0, new byte[128], new byte[500]);
    MediaSink sink = sink("JPEG", 1, 9);
    long seq = 0;
    for (int tick = 0; tick < 3; tick++) {
      for (MediaPacket packet : JpegFragment.split(frame, tick, 400)) {
        sink.add(seq, seq++ == 3 ? packet(tick, "00") : packet);
      }
    }
    sink.close();
    assertEquals(2, sink.framesWritten());
    assertEquals(HexFormat.of().formatHex(frame.toJpeg()).repeat(2), content("received.mjpeg", 0));
  }
}
