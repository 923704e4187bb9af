package curvecall.bench.arithmetic;

import static java.math.BigInteger.ONE;
import static java.math.BigInteger.ZERO;

import curvecall.crypto.curve.Curve;
import java.math.BigInteger;

/** The group law on BigInteger as the books give it, in affine or in Jacobian coordinates. */
final class TextbookFormulas {
  /** The point (x / z^2, y / z^3). Affine formulas keep z at 1. */
  record Point(BigInteger x, BigInteger y, BigInteger z) {
    static final Point INFINITY = new Point(ONE, ONE, ZERO);

    boolean isInfinity() {
      return z.signum() == 0;
    }
  }

  private static final BigInteger THREE = BigInteger.valueOf(3);

  private final BigInteger p;
  private final BigInteger a;
  private final boolean projective;
  private final boolean specialReduction;
  private final int shift;
  private final BigInteger lowBits;
  private final BigInteger excess;

  /** The special reduction is for a prime 2^shift + excess, with a small excess. */
  TextbookFormulas(Curve curve, boolean projective, boolean specialReduction) {
    this.projective = projective;
    this.specialReduction = specialReduction;
    p = curve.p();
    a = curve.a().add(THREE).equals(p) ? THREE.negate() : curve.a();
    shift = p.bitLength() - 1;
    lowBits = ONE.shiftLeft(shift).subtract(ONE);
    excess = p.and(lowBits);
    if (specialReduction && excess.bitLength() > Integer.SIZE) {
      throw new IllegalArgumentException(curve.name() + " has no prime just over a power of 2");
    }
  }

  /** The special way is Mohan and Adiga's: 2^shift is -excess, so the high bits fold down. */
  BigInteger reduce(BigInteger value) {
    if (!specialReduction) {
      return value.mod(p);
    }
    BigInteger rest = value;
    while (rest.bitLength() > shift + 1) {
      rest = rest.and(lowBits).subtract(rest.shiftRight(shift).multiply(excess));
    }
    while (rest.signum() < 0) {
      rest = rest.add(p);
    }
    return rest.compareTo(p) < 0 ? rest : rest.subtract(p);
  }

  Point twice(Point q) {
    if (q.isInfinity() || q.y.signum() == 0) {
      return Point.INFINITY;
    }
    BigInteger threeXx = q.x.multiply(q.x).multiply(THREE);
    if (!projective) {
      return third(q, q, reduce(threeXx.add(a)), q.y.shiftLeft(1));
    }
    BigInteger zz = times(q.z, q.z);
    BigInteger yy = times(q.y, q.y);
    BigInteger slope = reduce(threeXx.add(a.multiply(zz.multiply(zz))));
    BigInteger s = times(q.x.shiftLeft(2), yy);
    BigInteger x = reduce(slope.multiply(slope).subtract(s.shiftLeft(1)));
    BigInteger y = reduce(slope.multiply(s.subtract(x)).subtract(yy.multiply(yy).shiftLeft(3)));
    return new Point(x, y, times(q.y.shiftLeft(1), q.z));
  }

  Point add(Point q, Point r) {
    if (q.isInfinity() || r.isInfinity()) {
      return q.isInfinity() ? r : q;
    }
    Point left = scaled(q, r.z);
    Point right = scaled(r, q.z);
    BigInteger run = right.x.subtract(left.x);
    BigInteger rise = right.y.subtract(left.y);
    if (run.signum() == 0) {
      return rise.signum() == 0 ? twice(q) : Point.INFINITY;
    }
    if (!projective) {
      return third(q, r, rise, run);
    }
    BigInteger runSquared = times(run, run);
    BigInteger runCubed = times(runSquared, run);
    BigInteger v = times(left.x, runSquared);
    BigInteger x = reduce(rise.multiply(rise).subtract(runCubed).subtract(v.shiftLeft(1)));
    BigInteger y = reduce(rise.multiply(v.subtract(x)).subtract(left.y.multiply(runCubed)));
    return new Point(x, y, times(q.z.multiply(r.z), run));
  }

  Point affine(Point q) {
    Point scaled = scaled(q, q.z.modInverse(p));
    return new Point(scaled.x, scaled.y, ONE);
  }

  /** The sum of two affine points, from the slope of the line through them. */
  private Point third(Point q, Point r, BigInteger rise, BigInteger run) {
    BigInteger slope = times(rise, run.modInverse(p));
    BigInteger x = reduce(slope.multiply(slope).subtract(q.x).subtract(r.x));
    return new Point(x, reduce(slope.multiply(q.x.subtract(x)).subtract(q.y)), ONE);
  }

  /** The x and y that go with a z that is larger by the factor. Leaves z alone. */
  private Point scaled(Point q, BigInteger factor) {
    if (factor.equals(ONE)) {
      return q;
    }
    BigInteger squared = times(factor, factor);
    return new Point(times(q.x, squared), times(q.y, times(squared, factor)), q.z);
  }

  private BigInteger times(BigInteger x, BigInteger y) {
    return reduce(x.multiply(y));
  }
}
