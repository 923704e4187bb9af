package curvecall.rtp.fuzz;

import static curvecall.rtp.fuzz.Target.require;

import curvecall.crypto.BadInputException;
import curvecall.rtp.payload.MediaPacket;
import curvecall.rtp.payload.jpeg.JpegAssembler;
import curvecall.rtp.payload.jpeg.JpegFragment;
import curvecall.rtp.payload.jpeg.JpegFrame;
import curvecall.rtp.payload.jpeg.JpegReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A frame that the reader takes must cross the wire, and read back, unchanged. */
final class JpegFileTarget implements Target {
  static final List<JpegFrame> FRAMES =
      List.of(
          new JpegFrame(true, 16, 16, 0, new byte[128], new byte[] {1, -1, 0, 2}),
          new JpegFrame(false, 2040, 8, 1, new byte[128], new byte[200]));

  @Override
  public List<byte[]> seeds() {
    return FRAMES.stream().map(JpegFrame::toJpeg).toList();
  }

  @Override
  public void parse(byte[] input) throws BadInputException, IOException {
    JpegReader reader = new JpegReader(new ByteArrayInputStream(input));
    for (JpegFrame frame = reader.next(); frame != null; frame = reader.next()) {
      try {
        byte[] received = carried(frame).toJpeg();
        byte[] reread = new JpegReader(new ByteArrayInputStream(received)).next().toJpeg();
        require(Arrays.equals(frame.toJpeg(), reread), "a frame arrives as it was read");
      } catch (BadInputException e) {
        throw new AssertionError("our own frame was refused", e);
      }
    }
  }

  private static JpegFrame carried(JpegFrame frame) throws BadInputException {
    List<JpegFrame> whole = new ArrayList<>();
    JpegAssembler assembler = new JpegAssembler(0, (joined, tick) -> whole.add(joined));
    long seq = 0;
    for (MediaPacket packet : JpegFragment.split(frame, 0, JpegFragment.MIN_PAYLOAD_BYTES)) {
      assembler.add(seq++, packet);
    }
    return whole.get(0);
  }
}
