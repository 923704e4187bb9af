package curvecall.crypto.suite;

import java.util.List;

/** What users are told about a suite. */
public record Description(String summary, Promise promise, List<String> weaknesses) {
  /** What it gives, and what it does not, in a few words each. */
  public record Promise(String protects, String doesNotProtect, boolean authenticates) {
    public static final Promise NOTHING = new Promise("nothing", "secrecy, authenticity", false);
    public static final Promise TO_THE_RECEIVERS_KEY = classical("the receiver's");
    public static final Promise UNDER_A_SHARED_KEY = classical("either end's");

    private static Promise classical(String whose) {
      return new Promise(
          "secrecy; authenticity of payload and header",
          "a call's packets if " + whose + " key leaks; quantum computers",
          true);
    }
  }

  /** Whose public-key code a suite runs in place of an engine, and its curve if it has one. */
  public record Library(String name, String engine, String curve) {}
}
