package curvecall.rtp.payload.jpeg;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import curvecall.crypto.BadInputException;
import curvecall.rtp.packet.RtpPacket;
import curvecall.rtp.payload.MediaPacket;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import javax.imageio.ImageIO;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JpegTest {
  private static final Path CLIP = Path.of("../media-samples/clip.mjpeg");

  private static List<JpegFrame> read(byte[] file, int most) throws IOException, BadInputException {
    List<JpegFrame> frames = new ArrayList<>();
    try (JpegReader reader = new JpegReader(new ByteArrayInputStream(file))) {
      for (JpegFrame frame = reader.next();
          frame != null;
          frame = frames.size() < most ? reader.next() : null) {
        frames.add(frame);
      }
    }
    return frames;
  }

  private static int[] pixels(byte[] jpeg) throws IOException {
    BufferedImage image = ImageIO.read(new ByteArrayInputStream(jpeg));
    return image.getRGB(0, 0, image.getWidth(), image.getHeight(), null, 0, image.getWidth());
  }

  @Property(seed = "1", tries = 60)
  void wholeFramesComeOutInOrderWhateverIsLostOrShuffled(
      @ForAll @IntRange(min = JpegFragment.MIN_PAYLOAD_BYTES, max = 9000) int maxPayload,
      @ForAll long seed)
      throws Exception {
    Random random = new Random(seed);
    List<Map.Entry<Long, MediaPacket>> arriving = new ArrayList<>();
    List<ByteBuffer> expected = new ArrayList<>();
    long seq = 100;
    for (JpegFrame frame : read(Files.readAllBytes(CLIP), 8)) {
      List<MediaPacket> packets = JpegFragment.split(frame, seq, maxPayload);
      int lost = random.nextInt(3 * packets.size());
      for (int i = 0; i < packets.size(); i++, seq++) {
        assertTrue(packets.get(i).payload().length <= maxPayload);
        if (i != lost) {
          arriving.add(Map.entry(seq, packets.get(i)));
        }
      }
      if (lost >= packets.size()) {
        expected.add(ByteBuffer.wrap(frame.toJpeg()));
      }
    }
    Collections.shuffle(arriving, random);
    List<ByteBuffer> written = new ArrayList<>();
    JpegAssembler assembler =
        new JpegAssembler(100, (frame, tick) -> written.add(ByteBuffer.wrap(frame.toJpeg())));
    for (var packet : arriving) {
      assembler.add(packet.getKey(), packet.getValue());
    }
    assembler.finish();
    assertEquals(expected, written);
  }

  @Test
  void aLostFragmentDoesNotHoldBackAWholeCall() throws Exception {
    JpegFrame frame = read(Files.readAllBytes(CLIP), 1).get(0);
    AtomicInteger written = new AtomicInteger();
    JpegAssembler assembler = new JpegAssembler(0, (whole, tick) -> written.incrementAndGet());
    long seq = 1;
    for (int tick = 0; tick < 4000; tick++) {
      for (MediaPacket packet : JpegFragment.split(frame, tick, 1000)) {
        assembler.add(seq++, packet);
      }
    }
    assertEquals(4000, written.get());
  }

  @Property(seed = "2", tries = 2000)
  void aDamagedFileOrPayloadIsRefusedOrStillAFrame(
      @ForAll @IntRange(max = 700) int at, @ForAll byte value) throws Exception {
    byte[] file;
    try (InputStream in = Files.newInputStream(CLIP)) {
      file = in.readNBytes(12_000);
    }
    byte[] payload =
        Arrays.copyOf(JpegFragment.split(read(file, 1).get(0), 0, 1000).get(0).payload(), at);
    file[at] = value;
    if (at > 0) {
      payload[at % Math.min(at, 12)] = value;
    }
    try {
      assertEquals(128, read(file, 1).get(0).quantisation().length);
      assertTrue(JpegFragment.parse(payload).piece().scan().length < at);
    } catch (BadInputException e) {
      assertFalse(e.getMessage().isBlank());
    }
  }

  @Test
  void aPayloadWithNoWidthHeightOrScanIsRefused() {
    JpegFrame frame = new JpegFrame(true, 8, 8, 0, new byte[128], new byte[1]);
    byte[] good = JpegFragment.split(frame, 0, 1000).get(0).payload();
    for (ByteBuf payload :
        List.of(
            Unpooled.copiedBuffer(good).setByte(6, 0),
            Unpooled.copiedBuffer(good).setByte(7, 0),
            Unpooled.copiedBuffer(good, 0, good.length - 1))) {
      assertThrows(BadInputException.class, () -> JpegFragment.parse(payload.array()));
    }
  }

  @Test
  void joinsWhatGStreamerSplit(@TempDir Path folder) throws Exception {
    if (!"true".equals(System.getenv("CI"))) {
      Assumptions.assumeTrue(
          new ProcessBuilder("which", "gst-launch-1.0").start().waitFor() == 0,
          "GStreamer is missing");
    }
    String pipeline =
        "gst-launch-1.0 -q videotestsrc num-buffers=1 ! video/x-raw,format=I420,width=320,height=240 ! jpegenc ! tee name=t"
            + " ! queue ! filesink location=source t. ! queue ! rtpjpegpay mtu=700 ! rtpstreampay ! filesink location=rtp";
    assertEquals(
        0, new ProcessBuilder(pipeline.split(" ")).directory(folder.toFile()).start().waitFor());
    List<JpegFrame> frames = new ArrayList<>();
    JpegAssembler assembler = new JpegAssembler(0, (joined, tick) -> frames.add(joined));
    ByteBuf stream = Unpooled.wrappedBuffer(Files.readAllBytes(folder.resolve("rtp")));
    for (long seq = 0; stream.isReadable(); seq++) {
      RtpPacket packet = RtpPacket.parse(stream.readSlice(stream.readUnsignedShort()));
      assembler.add(seq, new MediaPacket(0, packet.marker(), packet.payload()));
    }
    assertEquals(1, frames.size());
    assertArrayEquals(
        pixels(Files.readAllBytes(folder.resolve("source"))), pixels(frames.get(0).toJpeg()));
  }
}
