package curvecall.crypto.curve.ephemeral;

import java.math.BigInteger;

/**
 * Fermat's test to base 2, where most of a sieved search's time goes. It beats {@link
 * BigInteger#modPow} by keeping the number in five 52-bit limbs, and by doubling as it squares. The
 * numbers are public, and the time depends on them.
 */
final class Fermat {
  private static final int LIMBS = 5;
  private static final int BITS = 52;
  private static final long MASK = (1L << BITS) - 1;

  /** Shifting both factors by this much puts bit 52 of their product at bit 64. */
  private static final int ALIGN = 6;

  private static final BigInteger MONTGOMERY_SCALE = BigInteger.ONE.shiftLeft(LIMBS * BITS);

  private Fermat() {}

  /** Whether 2^(m - 1) = 1 modulo m, for an odd m from 3 to 2^256. */
  static boolean passes(BigInteger m) {
    return powerOfTwo(m.clearBit(0), m).equals(MONTGOMERY_SCALE.mod(m));
  }

  /** 2^(exponent + 260) modulo m. */
  static BigInteger powerOfTwo(BigInteger exponent, BigInteger m) {
    long[] modulus = limbs(m, ALIGN);
    long[] x = limbs(MONTGOMERY_SCALE.mod(m), 0);
    long minusInverse = -inverse(m.longValue());
    for (int bit = exponent.bitLength() - 1; bit >= 0; bit--) {
      square(x, exponent.testBit(bit) ? 1 : 0, modulus, minusInverse);
    }
    BigInteger value = BigInteger.ZERO;
    for (int i = LIMBS - 1; i >= 0; i--) {
      value = value.shiftLeft(BITS).add(BigInteger.valueOf(x[i]));
    }
    return value.mod(m);
  }

  /**
   * x becomes 2^doublings x^2 / 2^260 modulo m. If x < 2m, that is below 8m^2 / 2^260 + m < 2m
   * again, so nothing need be subtracted. A column sums at most 20 terms below 2^53, and a carry.
   */
  private static void square(long[] x, int doublings, long[] m, long minusInverse) {
    long x0 = x[0] << ALIGN;
    long x1 = x[1] << ALIGN;
    long x2 = x[2] << ALIGN;
    long x3 = x[3] << ALIGN;
    long x4 = x[4] << ALIGN;
    long t0 = low(x0, x0) << doublings;
    long t1 = (high(x0, x0) + 2 * low(x0, x1)) << doublings;
    long t2 = (2 * column(x0, x1, x2) + low(x1, x1)) << doublings;
    long t3 = (2 * (column(x0, x2, x3) + low(x1, x2)) + high(x1, x1)) << doublings;
    long t4 = (2 * (column(x0, x3, x4) + column(x1, x2, x3)) + low(x2, x2)) << doublings;
    long t5 = (2 * (high(x0, x4) + column(x1, x3, x4) + low(x2, x3)) + high(x2, x2)) << doublings;
    long t6 = (2 * (high(x1, x4) + column(x2, x3, x4)) + low(x3, x3)) << doublings;
    long t7 = (2 * column(x4, x2, x3) + high(x3, x3)) << doublings;
    long t8 = (2 * high(x3, x4) + low(x4, x4)) << doublings;
    long t9 = high(x4, x4) << doublings;

    // Adding q m rounds a column up to a multiple of 2^52, which then carries into the next.
    long m0 = m[0];
    long m1 = m[1];
    long m2 = m[2];
    long m3 = m[3];
    long m4 = m[4];
    long q0 = multiple(t0, minusInverse);
    t1 += roundedUp(t0) + column(q0, m0, m1);
    long q1 = multiple(t1, minusInverse);
    t2 += roundedUp(t1) + column(q0, m1, m2) + column(q1, m0, m1);
    long q2 = multiple(t2, minusInverse);
    t3 += roundedUp(t2) + column(q0, m2, m3) + column(q1, m1, m2) + column(q2, m0, m1);
    long q3 = multiple(t3, minusInverse);
    t4 +=
        roundedUp(t3)
            + column(q0, m3, m4)
            + column(q1, m2, m3)
            + column(q2, m1, m2)
            + column(q3, m0, m1);
    long q4 = multiple(t4, minusInverse);
    t5 +=
        roundedUp(t4)
            + high(q0, m4)
            + column(q1, m3, m4)
            + column(q2, m2, m3)
            + column(q3, m1, m2)
            + column(q4, m0, m1);
    t6 +=
        (t5 >> BITS) + high(q1, m4) + column(q2, m3, m4) + column(q3, m2, m3) + column(q4, m1, m2);
    t7 += (t6 >> BITS) + high(q2, m4) + column(q3, m3, m4) + column(q4, m2, m3);
    t8 += (t7 >> BITS) + high(q3, m4) + column(q4, m3, m4);
    x[0] = t5 & MASK;
    x[1] = t6 & MASK;
    x[2] = t7 & MASK;
    x[3] = t8 & MASK;
    x[4] = t9 + (t8 >> BITS) + high(q4, m4);
  }

  /** The q for which adding q m clears the column's low 52 bits, aligned. */
  private static long multiple(long column, long minusInverse) {
    return ((column * minusInverse) & MASK) << ALIGN;
  }

  private static long roundedUp(long column) {
    return (column + MASK) >> BITS;
  }

  /** What a factor's products with two neighbouring limbs add to the upper one's column. */
  private static long column(long factor, long lower, long upper) {
    return high(factor, lower) + low(factor, upper);
  }

  private static long high(long a, long b) {
    return Math.multiplyHigh(a, b);
  }

  private static long low(long a, long b) {
    return (a * b) >>> (2 * ALIGN);
  }

  /** Modulo 2^64. An odd number is its own inverse to 3 bits, and each round doubles the bits. */
  private static long inverse(long odd) {
    long inverse = odd;
    for (int bits = 3; bits < Long.SIZE; bits *= 2) {
      inverse *= 2 - odd * inverse;
    }
    return inverse;
  }

  private static long[] limbs(BigInteger number, int shift) {
    long[] limbs = new long[LIMBS];
    for (int i = 0; i < LIMBS; i++) {
      limbs[i] = (number.shiftRight(i * BITS).longValue() & MASK) << shift;
    }
    return limbs;
  }
}
