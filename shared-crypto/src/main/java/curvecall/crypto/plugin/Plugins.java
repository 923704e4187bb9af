package curvecall.crypto.plugin;

import com.fasterxml.jackson.databind.ObjectMapper;
import curvecall.crypto.BadInputException;
import curvecall.crypto.engine.jni.NativePath;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.bouncycastle.crypto.digests.SHA256Digest;
import org.bouncycastle.crypto.io.DigestOutputStream;

/**
 * The libraries that this process may load. Their paths come only from the command that started it,
 * in a variable. An order names one as {@code NAME#DIGEST}, and so cannot bring in another.
 */
public final class Plugins {
  static final String BEFORE_DIGEST = "#";

  private static final String VARIABLE = "CURVECALL_PLUGINS";
  private static final Map<String, Plugin> LOADED = new HashMap<>();

  /** {@code shown} is the path as the user wrote it. The check finds whether it authenticates. */
  record Given(String sha256, String path, String shown, boolean authenticates) {}

  private Plugins() {}

  public static boolean isReference(String name) {
    return name.matches("[a-z0-9-]+" + BEFORE_DIGEST + "\\p{XDigit}{64}");
  }

  /** For a message. */
  public static String withoutDigests(String names) {
    return names.replaceAll(BEFORE_DIGEST + "\\p{XDigit}*", "");
  }

  public static Plugin named(String reference) throws BadInputException {
    return withDigest(reference.split(BEFORE_DIGEST, 2)[1]);
  }

  public static synchronized Plugin withDigest(String sha256) throws BadInputException {
    if (!LOADED.containsKey(sha256)) {
      LOADED.put(sha256, load(given(sha256)));
    }
    return LOADED.get(sha256);
  }

  private static Given given(String sha256) throws BadInputException {
    String list = System.getenv().getOrDefault(VARIABLE, "[]");
    try {
      return Stream.of(new ObjectMapper().readValue(list, Given[].class))
          .filter(each -> each.sha256().equals(sha256))
          .findFirst()
          .orElseThrow(
              () -> new BadInputException("this host was given no library with SHA-256 " + sha256));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Plugin load(Given given) throws BadInputException {
    Optional<String> obstacle = NativePath.PORTABLE.obstacle();
    if (obstacle.isPresent()) {
      throw refusal(given, "needs curvecall's own C code, and " + obstacle.get());
    }
    try {
      if (!digestOf(Path.of(given.path())).equals(given.sha256())) {
        throw refusal(given, "has changed since it was checked");
      }
    } catch (IOException e) {
      throw refusal(given, "can no longer be read");
    }
    return new Plugin(given);
  }

  /** In pieces, as a library may be larger than the heap. */
  private static String digestOf(Path file) throws IOException {
    try (var digest = new DigestOutputStream(new SHA256Digest())) {
      Files.copy(file, digest);
      return HexFormat.of().formatHex(digest.getDigest());
    }
  }

  static BadInputException refusal(Given given, String cause) {
    return new BadInputException("the library " + given.shown() + " " + cause);
  }
}
