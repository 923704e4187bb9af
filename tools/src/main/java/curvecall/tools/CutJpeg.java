package curvecall.tools;

import curvecall.crypto.BadInputException;
import curvecall.rtp.payload.MediaPacket;
import curvecall.rtp.payload.jpeg.JpegFragment;
import curvecall.rtp.payload.jpeg.JpegFrame;
import curvecall.rtp.payload.jpeg.JpegReader;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/**
 * Cuts a file's frames into RFC 2435 payloads, or says why they cannot be carried. For each size,
 * FILE.SIZE gets every payload after its marker (1 byte) and its length (2 bytes).
 */
@Command(name = "cut-jpeg")
final class CutJpeg implements Callable<Integer> {
  @Parameters(index = "0")
  private Path file;

  @Parameters(index = "1..*", arity = "1..*")
  private List<Integer> sizes;

  record Result(String obstacle) {}

  @Override
  public Integer call() throws IOException {
    try {
      for (int size : sizes) {
        cut(size);
      }
      return Main.printJson(new Result(null));
    } catch (BadInputException e) {
      return Main.printJson(new Result(e.getMessage()));
    }
  }

  private void cut(int size) throws IOException, BadInputException {
    Path cut = Path.of(file + "." + size);
    try (JpegReader reader = new JpegReader(Files.newInputStream(file));
        var out = new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(cut)))) {
      for (JpegFrame frame = reader.next(); frame != null; frame = reader.next()) {
        for (MediaPacket packet : JpegFragment.split(frame, 0, size)) {
          out.writeBoolean(packet.marker());
          out.writeShort(packet.payload().length);
          out.write(packet.payload());
        }
      }
      if (out.size() == 0) {
        throw new BadInputException("no frames");
      }
    }
  }
}
