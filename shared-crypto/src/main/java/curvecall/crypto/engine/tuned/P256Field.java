package curvecall.crypto.engine.tuned;

import java.math.BigInteger;

/**
 * The field of p = 2^256 - 2^224 + 2^192 + 2^96 - 1, in Montgomery form with a scale of 2^260. As p
 * is -1 modulo 2^52, adding m p clears a column whose low bits are m, and m p takes only shifts.
 */
final class P256Field extends Field {
  static final BigInteger PRIME =
      new BigInteger("ffffffff00000001000000000000000000000000ffffffffffffffffffffffff", 16);

  P256Field() {
    super(PRIME, BigInteger.ONE.shiftLeft(LIMBS * LIMB_BITS));
  }

  /**
   * Clearing the five low columns adds less than 2^55 to any other. The top column is below 2^60.1,
   * so its excess over 2^256 is below 2^12.1, and taking that many p away adds less than 2^56.1.
   * The sums stay below 2^62.5 and their carries below 2^10.5: every limb is within T.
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
    c1 += oneUp(c0);
    c2 += twoUp(c0) + oneUp(c1);
    c3 += threeUp(c0) + twoUp(c1) + oneUp(c2);
    c4 += fourUp(c0) + threeUp(c1) + twoUp(c2) + oneUp(c3);
    c5 += fiveUp(c0) + fourUp(c1) + threeUp(c2) + twoUp(c3) + oneUp(c4);
    c6 += fiveUp(c1) + fourUp(c2) + threeUp(c3) + twoUp(c4);
    c7 += fiveUp(c2) + fourUp(c3) + threeUp(c4);
    c8 += fiveUp(c3) + fourUp(c4);
    c9 += fiveUp(c4);
    long excess = c9 >> TOP_BITS;
    c5 += excess;
    c6 -= excess << 44;
    c8 -= excess << 36;
    r[4] = (c9 & ((1L << TOP_BITS) - 1)) + (excess << 16) + (c8 >> LIMB_BITS);
    r[3] = (c8 & LIMB_MASK) + (c7 >> LIMB_BITS);
    r[2] = (c7 & LIMB_MASK) + (c6 >> LIMB_BITS);
    r[1] = (c6 & LIMB_MASK) + (c5 >> LIMB_BITS);
    r[0] = c5 & LIMB_MASK;
  }

  // What clearing a column adds to each of the five above it. 2^96 is bit 44 of the first, 2^192 is
  // bit 36 of the third, and 2^224 and 2^256 are bits 16 and 48 of the fourth.

  private static long oneUp(long column) {
    return (column >> LIMB_BITS) + ((column << 44) & LIMB_MASK);
  }

  private static long twoUp(long column) {
    return (column & LIMB_MASK) >> 8;
  }

  private static long threeUp(long column) {
    return (column << 36) & LIMB_MASK;
  }

  private static long fourUp(long column) {
    return ((column & LIMB_MASK) >> 16)
        + ((column << 48) & LIMB_MASK)
        - ((column << 16) & LIMB_MASK);
  }

  private static long fiveUp(long column) {
    return ((column & LIMB_MASK) >> 4) - ((column & LIMB_MASK) >> 36);
  }
}
