package curvecall.crypto.curve;

import java.math.BigInteger;

/** The coefficients of y^2 = x^3 + ax + b and a point on it, from the other forms of a curve. */
public record Weierstrass(BigInteger a, BigInteger b, BigInteger x, BigInteger y) {
  private static final BigInteger THREE = BigInteger.valueOf(3);

  /** From B v^2 = u^3 + A u^2 + u, by x = u/B + A/3B and y = v/B. */
  static Weierstrass ofMontgomery(
      BigInteger p, BigInteger bigA, BigInteger bigB, BigInteger u, BigInteger v) {
    BigInteger scale = inverse(bigB, p);
    BigInteger shift = bigA.multiply(scale).multiply(inverse(THREE, p)).mod(p);
    BigInteger a = scale.pow(2).subtract(THREE.multiply(shift.pow(2)));
    BigInteger b = shift.pow(3).shiftLeft(1).subtract(shift.multiply(scale.pow(2)));
    return new Weierstrass(
        a.mod(p), b.mod(p), u.multiply(scale).add(shift).mod(p), v.multiply(scale).mod(p));
  }

  /** From a x^2 + y^2 = 1 + d x^2 y^2, by u = (1 + y)/(1 - y) and v = u/x. */
  public static Weierstrass ofEdwards(
      BigInteger p, BigInteger a, BigInteger d, BigInteger x, BigInteger y) {
    BigInteger overDifference = inverse(a.subtract(d), p);
    BigInteger u = BigInteger.ONE.add(y).multiply(inverse(BigInteger.ONE.subtract(y), p));
    return ofMontgomery(
        p,
        a.add(d).shiftLeft(1).multiply(overDifference),
        overDifference.shiftLeft(2),
        u,
        u.multiply(inverse(x, p)));
  }

  /** Returns 0 if there is none, so that validation can then refuse the curve with a reason. */
  static BigInteger inverse(BigInteger value, BigInteger p) {
    return value.gcd(p).equals(BigInteger.ONE) ? value.modInverse(p) : BigInteger.ZERO;
  }
}
