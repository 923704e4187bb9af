package curvecall.crypto.curve.ephemeral;

import static java.math.BigInteger.ONE;
import static java.math.BigInteger.ZERO;

import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;

/**
 * Finds a root of a monic polynomial that splits into distinct linear factors modulo a prime, by
 * Cantor and Zassenhaus's method with 0, 1, 2... for its random choices. A polynomial is its
 * coefficients from the constant term up, with no leading zero.
 */
record RootFinder(BigInteger p) {
  /** Each try splits off a factor at least half the time. */
  private static final int MAX_TRIES = 256;

  BigInteger rootOf(List<BigInteger> polynomial) {
    BigInteger[] f = polynomial.stream().map(c -> c.mod(p)).toArray(BigInteger[]::new);
    for (int shift = 0; f.length > 2; shift++) {
      if (shift == MAX_TRIES) {
        throw new IllegalStateException("the polynomial does not split modulo " + p);
      }
      BigInteger[] factor = gcd(f, squareDetector(shift, f));
      if (factor.length == f.length - 1) {
        // Find the one root left out: the second coefficient is minus the sum of the roots.
        return factor[factor.length - 2].subtract(f[f.length - 2]).mod(p);
      }
      f = factor.length > 1 ? factor : f;
    }
    return f[0].negate().mod(p);
  }

  /** (x + shift)^((p - 1) / 2) - 1 modulo f: zero at the roots r where r + shift is a square. */
  private BigInteger[] squareDetector(int shift, BigInteger[] f) {
    BigInteger constant = BigInteger.valueOf(shift);
    BigInteger[] power = {ONE};
    for (int bit = p.bitLength() - 1; bit > 0; bit--) {
      power = square(power);
      power = remainder(p.testBit(bit) ? timesLinear(power, constant) : power, f);
    }
    power[0] = power[0].subtract(ONE);
    return remainder(power, f);
  }

  /** Monic, if a is. */
  private BigInteger[] gcd(BigInteger[] a, BigInteger[] b) {
    if (b.length == 0) {
      return a;
    }
    BigInteger scale = b[b.length - 1].modInverse(p);
    BigInteger[] monic =
        Arrays.stream(b).map(c -> c.multiply(scale).mod(p)).toArray(BigInteger[]::new);
    return gcd(monic, remainder(a, monic));
  }

  /** Leaves the coefficients unreduced, as does {@link #timesLinear}. */
  private static BigInteger[] square(BigInteger[] a) {
    BigInteger[] square = new BigInteger[2 * a.length - 1];
    Arrays.fill(square, ZERO);
    for (int i = 0; i < a.length; i++) {
      BigInteger doubled = a[i].shiftLeft(1);
      for (int j = i; j < a.length; j++) {
        square[i + j] = square[i + j].add(a[j].multiply(i == j ? a[i] : doubled));
      }
    }
    return square;
  }

  /** Multiplies by x + constant. */
  private static BigInteger[] timesLinear(BigInteger[] a, BigInteger constant) {
    BigInteger[] product = new BigInteger[a.length + 1];
    product[0] = ZERO;
    for (int i = 0; i < a.length; i++) {
      product[i] = product[i].add(a[i].multiply(constant));
      product[i + 1] = a[i];
    }
    return product;
  }

  private BigInteger[] remainder(BigInteger[] dividend, BigInteger[] monic) {
    BigInteger[] rest = dividend.clone();
    int degree = monic.length - 1;
    int length = 0;
    for (int top = rest.length - 1; top >= 0; top--) {
      rest[top] = rest[top].mod(p);
      if (top >= degree) {
        for (int i = 0; i < degree; i++) {
          rest[top - degree + i] = rest[top - degree + i].subtract(rest[top].multiply(monic[i]));
        }
      } else if (length == 0 && rest[top].signum() != 0) {
        length = top + 1;
      }
    }
    return Arrays.copyOf(rest, length);
  }
}
