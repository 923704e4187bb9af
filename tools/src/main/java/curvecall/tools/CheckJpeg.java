package curvecall.tools;

import curvecall.crypto.BadInputException;
import curvecall.rtp.payload.jpeg.JpegReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/**
 * Says whether RFC 2435 can carry every frame of a file as it is, and if not, what is in the way.
 */
@Command(name = "check-jpeg")
final class CheckJpeg implements Callable<Integer> {
  @Parameters private Path file;

  record Verdict(int frames, String obstacle) {}

  @Override
  public Integer call() throws IOException {
    int frames = 0;
    try (JpegReader reader = new JpegReader(Files.newInputStream(file))) {
      while (reader.next() != null) {
        frames++;
      }
      return Main.printJson(new Verdict(frames, frames == 0 ? "no frames" : null));
    } catch (BadInputException e) {
      return Main.printJson(new Verdict(frames, e.getMessage()));
    }
  }
}
