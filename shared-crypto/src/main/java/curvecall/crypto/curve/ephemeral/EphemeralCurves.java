package curvecall.crypto.curve.ephemeral;

import curvecall.crypto.curve.Curve;
import java.util.List;
import java.util.function.Function;

/**
 * Derives a curve from a seed by complex multiplication, after Miele and Lenstra's "Efficient
 * ephemeral elliptic curve cryptographic keys". The prime and the order have 256 bits, and the
 * cofactor is 1.
 *
 * <p>A seed gives the same curve on every JVM and thread. The seed and the curve are public: the
 * time taken depends on them.
 */
public final class EphemeralCurves {
  private static final String NAME = "ephemeral";
  public static final String TWIST_SECURE_NAME = "ephemeral-twist";
  public static final List<String> NAMES = List.of(NAME, TWIST_SECURE_NAME);

  /** The discriminant is that of the curve's CM field, and so negative. */
  public record Derived(Curve curve, int discriminant) {}

  // Each sieve's tables are built on its first use.

  private static final class ForTwoPrimes {
    static final Sieve SIEVE = new Sieve(1 << 11, 1 << 9);
  }

  private static final class ForThreePrimes {
    static final Sieve SIEVE = new Sieve(1 << 15, 1 << 13);
  }

  private EphemeralCurves() {}

  static String name(boolean twistSecure) {
    return twistSecure ? TWIST_SECURE_NAME : NAME;
  }

  /** A curve of the right size, to use before a call has agreed its seed. */
  public static Curve example(String name) {
    return derive(new byte[0], name.equals(TWIST_SECURE_NAME));
  }

  /** Takes a seed of any length. A twist-secure curve's twist has prime order too. */
  public static Curve derive(byte[] seed, boolean twistSecure) {
    return derive(seed, twistSecure, EphemeralCurves::sieve).curve();
  }

  /** The search must return the walk's first prime candidate, as {@link #sieve} does. */
  public static Derived derive(byte[] seed, boolean twistSecure, Function<Walk, Candidate> search) {
    Candidate found = search.apply(Walk.from(seed, twistSecure));
    return new Derived(CurveBuilder.build(name(twistSecure), found), -found.discriminant().d());
  }

  public static Candidate sieve(Walk walk) {
    return (walk.twistSecure() ? ForThreePrimes.SIEVE : ForTwoPrimes.SIEVE).first(walk);
  }
}
