package curvecall.crypto.plugin;

import static java.nio.charset.StandardCharsets.UTF_8;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.curve.Curves;
import curvecall.crypto.group.Multiplier;
import java.lang.ref.Cleaner;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A loaded library, with what it says of itself. It is a cipher, an engine, or both. */
public final class Plugin {
  /** Frees a state in the library once Java has dropped its owner. */
  static final Cleaner CLEANER = Cleaner.create();

  private static final int MOST_OVERHEAD = 16_384;
  private static final List<String> OF_A_CIPHER =
      List.of("overhead", "cipher_new", "cipher_free", "seal", "open");
  private static final List<String> OF_AN_ENGINE =
      List.of("curves", "engine_new", "engine_free", "multiply");

  private final Plugins.Given given;
  private final long library;
  private final String name;
  private final boolean isCipher;
  private final int overhead;
  private final List<String> curves;

  Plugin(Plugins.Given given) throws BadInputException {
    this.given = given;
    library = Calls.load(given.path().getBytes(UTF_8), given.shown().getBytes(UTF_8));
    require(List.of("version"));
    int version = Calls.version(library);
    if (version != Calls.ownVersion()) {
      throw refusal(
          "is for version %d of curvecall.h, and this is version %d: build it again"
              .formatted(version, Calls.ownVersion()));
    }
    require(List.of("name"));
    name = new String(Calls.name(library), UTF_8);
    if (!name.matches("[a-z0-9][a-z0-9-]{0,31}")) {
      throw refusal(
          "has the name '%.40s', which is not 1 to 32 lower-case letters, digits and dashes before a zero byte"
              .formatted(name));
    }
    isCipher = offers(OF_A_CIPHER);
    long stated = isCipher ? Calls.overhead(library) : 0;
    if (stated < 0 || stated > MOST_OVERHEAD) {
      throw refusal("states an overhead of over " + MOST_OVERHEAD + " bytes");
    }
    overhead = (int) stated;
    String named = offers(OF_AN_ENGINE) ? new String(Calls.curves(library), UTF_8) : "";
    curves =
        Stream.of(named.split(",", -1)).map(String::strip).filter(each -> !each.isEmpty()).toList();
  }

  /** A library that has some of an interface must have all of it. */
  private boolean offers(List<String> functions) throws BadInputException {
    boolean any = functions.stream().anyMatch(this::has);
    if (any) {
      require(functions);
    }
    return any;
  }

  private void require(List<String> functions) throws BadInputException {
    for (String function : functions) {
      if (!has(function)) {
        throw refusal("does not export curvecall_" + function + ", which curvecall.h declares");
      }
    }
  }

  private boolean has(String function) {
    return Calls.has(library, ("curvecall_" + function).getBytes(UTF_8));
  }

  public BadInputException refusal(String cause) {
    return Plugins.refusal(given, cause);
  }

  public String name() {
    return name;
  }

  /** What {@link Plugins#named} takes. */
  public String reference() {
    return name + Plugins.BEFORE_DIGEST + given.sha256();
  }

  public boolean isCipher() {
    return isCipher;
  }

  public int overhead() {
    return overhead;
  }

  public boolean authenticates() {
    return given.authenticates();
  }

  /** Empty unless it is an engine. */
  public List<String> curves() {
    return curves;
  }

  /** A built-in curve goes by its own name, whatever a file calls it. */
  private Optional<String> nameOf(Curve curve) {
    return Optional.of(Curves.builtIn(curve).orElse(curve).name()).filter(curves::contains);
  }

  public boolean supports(Curve curve) {
    return nameOf(curve).isPresent();
  }

  public PluginCipher cipher(byte[] key) {
    return new PluginCipher(library, overhead, key);
  }

  public Multiplier multiplier(Curve curve) {
    return new PluginMultiplier(library, curve, nameOf(curve).orElseThrow());
  }
}
