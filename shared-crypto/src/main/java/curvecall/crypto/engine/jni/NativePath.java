package curvecall.crypto.engine.jni;

import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The copies of the C code, for different instructions. */
public enum NativePath {
  IFMA(0, "AVX-512 IFMA"),
  MULX(1, "the x86-64 instructions mulx, adx and AVX2"),
  PORTABLE(2, "64-bit words");

  /** As in group.h. */
  final int number;

  private final String needs;

  NativePath(int number, String needs) {
    this.number = number;
    this.needs = needs;
  }

  /** Without the library, this is the portable path, whose obstacle says why. */
  public static NativePath fastest() {
    return Stream.of(values())
        .filter(path -> path.obstacle().isEmpty())
        .findFirst()
        .orElse(PORTABLE);
  }

  /** The name and version of the compiler that built the library, if that has loaded. */
  public static Optional<String> compiler() {
    return NativeLibrary.OBSTACLE.isPresent()
        ? Optional.empty()
        : Optional.of(NativeLibrary.compiler());
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Why this host cannot run the path. */
  public Optional<String> obstacle() {
    return obstacle(number, needs);
  }

  private static Optional<String> obstacle(int number, String needs) {
    if (NativeLibrary.OBSTACLE.isPresent() || NativeLibrary.runs(number)) {
      return NativeLibrary.OBSTACLE;
    }
    return Optional.of("this CPU lacks " + needs);
  }
}
