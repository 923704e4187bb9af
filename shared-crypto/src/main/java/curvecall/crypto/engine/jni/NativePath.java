package curvecall.crypto.engine.jni;

import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The copies of the C code, for different instructions. They are in the order of group.h. */
public enum NativePath {
  IFMA("AVX-512 IFMA"),
  MULX("the x86-64 instructions mulx, adx and AVX2"),
  PORTABLE("64-bit words");

  private final String needs;

  NativePath(String needs) {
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
    if (NativeLibrary.OBSTACLE.isPresent() || NativeLibrary.runs(ordinal())) {
      return NativeLibrary.OBSTACLE;
    }
    return Optional.of("this CPU lacks " + needs);
  }
}
