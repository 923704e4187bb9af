package curvecall.io.stream;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** A temporary folder for the files that a warm-up writes. */
record TempFolder(Path folder) implements Closeable {
  static TempFolder create() throws IOException {
    // The JVM ignores TMPDIR, where the runner names a folder that is removed even after a kill.
    String parent = System.getenv().getOrDefault("TMPDIR", System.getProperty("java.io.tmpdir"));
    return new TempFolder(Files.createTempDirectory(Path.of(parent), "curvecall-warmup"));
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
