package curvecall.rtp.payload.jpeg;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import curvecall.crypto.BadInputException;
import curvecall.rtp.payload.MediaPacket;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

/** The runner's tests join these payloads again, and compare the pictures. */
class JpegTest {
  private static byte[] startOfTheClip() throws IOException {
    try (InputStream in = Files.newInputStream(Path.of("../media-samples/clip.mjpeg"))) {
      return in.readNBytes(12_000);
    }
  }

  private static JpegFrame firstFrame(byte[] file) throws IOException, BadInputException {
    return new JpegReader(new ByteArrayInputStream(file)).next();
  }

  @Property(seed = "1", tries = 60)
  void everyPayloadFits(
      @ForAll @IntRange(min = JpegFragment.MIN_PAYLOAD_BYTES, max = 9000) int maxPayload)
      throws Exception {
    for (MediaPacket packet : JpegFragment.split(firstFrame(startOfTheClip()), 0, maxPayload)) {
      assertTrue(packet.payload().length <= maxPayload);
    }
  }

  @Property(seed = "2", tries = 2000)
  void aDamagedFileIsRefusedOrStillAFrame(@ForAll @IntRange(max = 700) int at, @ForAll byte value)
      throws IOException {
    byte[] file = startOfTheClip();
    file[at] = value;
    try {
      assertEquals(128, firstFrame(file).quantisation().length);
    } catch (BadInputException e) {
      assertFalse(e.getMessage().isBlank());
    }
  }
}
