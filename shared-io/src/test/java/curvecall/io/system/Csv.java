package curvecall.io.system;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Reads a call's logs. */
public final class Csv {
  private Csv() {}

  public static List<String> words(Path file, String column) throws IOException {
    List<String> lines = Files.readAllLines(file);
    int index = List.of(lines.get(0).split(",", -1)).indexOf(column);
    return lines.stream().skip(1).map(line -> line.split(",", -1)[index]).toList();
  }

  public static List<Long> numbers(Path file, String column) throws IOException {
    return words(file, column).stream().map(Long::valueOf).toList();
  }
}
