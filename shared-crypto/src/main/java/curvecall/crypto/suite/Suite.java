package curvecall.crypto.suite;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.engine.Engine;
import curvecall.crypto.suite.Description.Library;
import curvecall.crypto.suite.Description.Promise;
import java.security.SecureRandom;
import java.util.List;
import java.util.Optional;

/**
 * A way to protect packets, with the key exchange that sets it up. Key material is opaque to the
 * protocol. A suite that uses no curve is given a null curve and group.
 */
public interface Suite extends KeyExchange {
  /** SRTP's 80 bits. A shorter tag is a weakness, in every suite. */
  int SHORTEST_SAFE_TAG = 10;

  /** With the options that differ from the standard ones. */
  String name();

  String summary();

  default Description description() {
    return new Description(summary(), promise(), weaknesses());
  }

  Promise promise();

  /** The known attacks on these options. If there is any, the suite needs --allow-weak. */
  default List<String> weaknesses() {
    return List.of();
  }

  static Optional<String> weaknessOfTag(int bytes) {
    return bytes < SHORTEST_SAFE_TAG
        ? Optional.of(
            "has a tag of under " + SHORTEST_SAFE_TAG + " bytes, which a forger can guess")
        : Optional.empty();
  }

  /** What a user should know of options that are not broken, but no longer advised. */
  default List<String> warnings() {
    return List.of();
  }

  boolean usesCurve();

  default Optional<Library> library() {
    return Optional.empty();
  }

  /** If not, the curve and the engine serve the handshake at most. */
  default boolean packetsUseCurve() {
    return usesCurve();
  }

  /** A fixed count. The engine is null if the suite uses no curve. */
  int warmupPackets(Engine engine);

  /** If most packets skip some work: the same suite with none skipping, to warm that work up. */
  default Optional<Suite> withoutShortcuts() {
    return Optional.empty();
  }

  /** Opening this many packets in a loop costs on average what a stream of new ones does. */
  default int packetsInACycle() {
    return 1;
  }

  /** Makes hot what the warm-up's packets, which are of one call, would leave cold. */
  default void warmUp(Curve curve, Engine engine, SecureRandom random) throws BadInputException {}

  /** Makes now the keys that are too slow to make in a handshake. That can take minutes. */
  default void makeKeys(SecureRandom random) {}

  /** Refuses a curve that these options cannot run on. */
  default void check(Curve curve) throws BadInputException {}

  /** The longer of the offer's and the answer's key material. */
  default int keyMaterialLength(Curve curve) {
    return curve == null ? 0 : curve.pointBytes();
  }

  /** The most that a payload can become. Never decreases as the plain length grows. */
  int sealedLength(Curve curve, int plainLength);
}
