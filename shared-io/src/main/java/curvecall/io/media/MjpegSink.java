package curvecall.io.media;

import curvecall.crypto.BadInputException;
import curvecall.rtp.payload.MediaPacket;
import curvecall.rtp.payload.jpeg.JpegAssembler;
import curvecall.rtp.payload.jpeg.JpegFrame;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.Queue;

/** The frames that arrived whole, in order, as concatenated JPEG files, and a list of them. */
final class MjpegSink implements MediaSink {
  private final OutputStream out;
  private final JpegAssembler assembler;
  private final Writer list;
  private final Queue<Map.Entry<Long, JpegFrame>> whole = new ArrayDeque<>();
  private long framesWritten;

  MjpegSink(Path path, long firstSeq) throws IOException {
    this.out = Files.newOutputStream(path, StandardOpenOption.CREATE_NEW);
    this.list =
        Files.newBufferedWriter(path.resolveSibling("frames.csv"), StandardOpenOption.CREATE_NEW);
    this.assembler =
        new JpegAssembler(firstSeq, (frame, tick) -> whole.add(Map.entry(tick, frame)));
    list.write("tick\n");
  }

  @Override
  public void add(long seq, MediaPacket packet) throws IOException {
    try {
      assembler.add(seq, packet);
    } catch (BadInputException e) {
      // Its frame stays incomplete, and so is left out.
    }
    writeWholeFrames();
  }

  private void writeWholeFrames() throws IOException {
    for (var frame = whole.poll(); frame != null; frame = whole.poll()) {
      out.write(frame.getValue().toJpeg());
      list.append(frame.getKey().toString()).append('\n');
      framesWritten++;
    }
  }

  @Override
  public Long framesWritten() {
    return framesWritten;
  }

  @Override
  public void close() throws IOException {
    assembler.finish();
    writeWholeFrames();
    out.close();
    list.close();
  }
}
