package curvecall.crypto.suite;

import java.util.List;

/**
 * What users are told about a suite.
 *
 * @param algorithms null if the suite protects nothing
 * @param weaknesses known attacks on these options; with any, the suite needs --allow-weak
 * @param warnings about options that are not broken, but no longer advised
 * @param library null unless the suite's public-key code is a library's instead of an engine's
 */
public record Description(
    String summary,
    Algorithms algorithms,
    Promise promise,
    List<String> weaknesses,
    List<String> warnings,
    Library library) {
  /** Reported in place of a curve or an engine that a suite does not use. */
  public static final String UNUSED = "none";

  /** Only the receiver can decrypt, but both ends hold the secret that makes a packet authentic. */
  public static final String RECEIVERS_KEY_LEAKS =
      "a call's secrecy if the receiver's key leaks; its authenticity if either end's does";

  public static final String SHARED_KEY_LEAKS = "a call's packets if either end's key leaks";

  /** SRTP's 80 bits. */
  private static final int SHORTEST_SAFE_TAG = 10;

  /** What a suite protects and what it does not, in a few words each. */
  public record Promise(String protects, String doesNotProtect, boolean authenticates) {
    public static final Promise NOTHING = new Promise("nothing", "secrecy, authenticity", false);
    public static final Promise TO_THE_RECEIVERS_KEY = classical(RECEIVERS_KEY_LEAKS);
    public static final Promise UNDER_A_SHARED_KEY = classical(SHARED_KEY_LEAKS);

    public static Promise classical(String afterALeak) {
      return new Promise(
          "secrecy; authenticity of payload and header", afterALeak + "; quantum computers", true);
    }

    /** For a classical promise, if the suite has options that resist quantum computers. */
    public Promise unlessWith(String options) {
      return new Promise(protects, doesNotProtect + ", unless with " + options, authenticates);
    }
  }

  /** A library's name, and the engine and curve that the logs report for it. */
  public record Library(String name, String engine, String curve) {}

  public static Description of(
      String summary, Algorithms algorithms, Promise promise, List<String> weaknesses) {
    return new Description(summary, algorithms, promise, weaknesses, List.of(), null);
  }

  public static List<String> weaknessesOfTag(String suite, int bytes) {
    return bytes < SHORTEST_SAFE_TAG
        ? List.of(
            suite + " has a tag of under " + SHORTEST_SAFE_TAG + " bytes, which a forger can guess")
        : List.of();
  }
}
