package curvecall.crypto.engine.tuned;

import java.math.BigInteger;

/** The field of a prime 2^256 - c, for c below 2^10: what overflows folds back in, times 16 c. */
final class PseudoMersenneField extends Field {
  private static final BigInteger TWO_TO_256 = BigInteger.ONE.shiftLeft(256);

  /** 2^260 modulo the prime, which is below 2^14. */
  private final long fold;

  PseudoMersenneField(BigInteger p) {
    super(p, BigInteger.ONE);
    fold = 16 * TWO_TO_256.subtract(p).longValueExact();
  }

  static boolean fits(BigInteger p) {
    return p.bitLength() == 256 && TWO_TO_256.subtract(p).bitLength() <= 10;
  }

  /**
   * Folding a column splits into a low part below 2^52 and a high part below 2^(62.4 + 14 - 52) =
   * 2^24.4, so the sums stay below 2^62.5. Their carries are then below 2^10.5, and what wraps
   * round to the lowest limb is below 2^14 * (2^24.4 + 2^10.5) < 2^40: every limb is within T. The
   * carries do not wait for each other.
   */
  @Override
  void reduce(
      long[] r,
      long c0,
      long c1,
      long c2,
      long c3,
      long c4,
      long c5,
      long c6,
      long c7,
      long c8,
      long c9) {
    long aligned = fold << (Long.SIZE - LIMB_BITS);
    c0 += low(c5, aligned);
    c1 += low(c6, aligned) + high(c5, aligned);
    c2 += low(c7, aligned) + high(c6, aligned);
    c3 += low(c8, aligned) + high(c7, aligned);
    c4 += low(c9, aligned) + high(c8, aligned);
    r[4] = (c4 & LIMB_MASK) + (c3 >> LIMB_BITS);
    r[3] = (c3 & LIMB_MASK) + (c2 >> LIMB_BITS);
    r[2] = (c2 & LIMB_MASK) + (c1 >> LIMB_BITS);
    r[1] = (c1 & LIMB_MASK) + (c0 >> LIMB_BITS);
    r[0] = (c0 & LIMB_MASK) + fold * ((c4 >> LIMB_BITS) + high(c9, aligned));
  }
}
