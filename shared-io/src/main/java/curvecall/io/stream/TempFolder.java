package curvecall.io.stream;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** A temporary folder for the files that a warm-up writes. */
record TempFolder(Path folder) implements Closeable {
  static TempFolder create() throws IOException {
    return new TempFolder(Files.createTempDirectory("curvecall-warmup"));
  }

  @Override
  public void close() throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      for (Path file : files.toList()) {
        Files.delete(file);
      }
    }
    Files.delete(folder);
  }
}
