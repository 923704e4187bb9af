package curvecall.crypto.curve.ephemeral;

import curvecall.crypto.curve.Curve;
import java.util.List;

/**
 * Derives a curve from a seed by complex multiplication, after Miele and Lenstra's "Efficient
 * ephemeral elliptic curve cryptographic keys". The prime and the order have 256 bits, and the
 * cofactor is 1.
 *
 * <p>A seed gives the same curve on every JVM and thread. The seed and the curve are public: the
 * time taken depends on them.
 */
public final class EphemeralCurves {
  public static final String NAME = "ephemeral";
  public static final String TWIST_SECURE_NAME = "ephemeral-twist";
  public static final List<String> NAMES = List.of(NAME, TWIST_SECURE_NAME);

  /** Both find the same curve. */
  public enum Search {
    PLAIN,
    SIEVE
  }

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

  public static String name(boolean twistSecure) {
    return twistSecure ? TWIST_SECURE_NAME : NAME;
  }

  /** Stands in before a call has its seed. */
  public static Curve example(String name) {
    return derive(new byte[0], name.equals(TWIST_SECURE_NAME));
  }

  /** Takes a seed of any length. A twist-secure curve's twist has prime order too. */
  public static Curve derive(byte[] seed, boolean twistSecure) {
    return derive(seed, twistSecure, Search.SIEVE).curve();
  }

  public static Derived derive(byte[] seed, boolean twistSecure, Search search) {
    Walk walk = Walk.from(seed, twistSecure);
    Candidate found =
        switch (search) {
          case PLAIN -> PlainSearch.first(walk);
          case SIEVE -> (twistSecure ? ForThreePrimes.SIEVE : ForTwoPrimes.SIEVE).first(walk);
        };
    return new Derived(CurveBuilder.build(name(twistSecure), found), -found.discriminant().d());
  }
}
