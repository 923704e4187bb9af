package curvecall.crypto.engine.generic;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.curve.Curves;
import curvecall.crypto.curve.Scalar;
import curvecall.crypto.curve.ephemeral.Walk;
import curvecall.crypto.engine.Arithmetic;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bouncycastle.asn1.x9.X9ECParametersHolder;
import org.bouncycastle.crypto.ec.CustomNamedCurves;
import org.bouncycastle.math.ec.ECAlgorithms;
import org.bouncycastle.math.ec.ECCurve;
import org.bouncycastle.math.ec.ECMultiplier;
import org.bouncycastle.math.ec.ECPoint;
import org.bouncycastle.math.ec.FixedPointCombMultiplier;

/** Arithmetic by Bouncy Castle's lightweight API. Its running time depends on the scalar. */
public final class BouncyCastleGroup implements Arithmetic {
  private final Curve curve;
  private final ECCurve arithmetic;
  private final ECPoint generator;
  private final ECMultiplier baseMultiplier;
  private ECCurve equation;

  public BouncyCastleGroup(Curve curve, ECCurve arithmetic) {
    this.curve = curve;
    this.arithmetic = arithmetic;
    this.generator = arithmetic.createPoint(curve.gx(), curve.gy());
    // In a classroom group, the comb's table can meet the point at infinity, which it cannot hold.
    this.baseMultiplier =
        curve.n().bitLength() < Long.SIZE
            ? arithmetic.getMultiplier()
            : new FixedPointCombMultiplier();
  }

  /** Built from the numbers, because a lookup by name or through the JCE swaps in custom code. */
  public static ECCurve genericArithmetic(Curve curve) {
    return fromNumbers(curve, curve.n(), curve.h());
  }

  /** Knows no order, so any point that satisfies the equation is valid on it. */
  public static ECCurve bareEquation(Curve curve) {
    return fromNumbers(curve, null, null);
  }

  private static ECCurve fromNumbers(Curve curve, BigInteger n, BigInteger h) {
    if (!curve.binary()) {
      // Its trial division takes a classroom's prime for a composite, unless we vouch for it.
      boolean tinyPrime =
          curve.p().bitLength() <= Byte.SIZE && curve.p().isProbablePrime(Long.SIZE);
      return new ECCurve.Fp(curve.p(), curve.a(), curve.b(), n, h, tinyPrime);
    }
    int m = curve.fieldBits();
    int[] k = Arrays.copyOf(IntStream.range(1, m).filter(curve.p()::testBit).toArray(), 3);
    return new ECCurve.F2m(m, k[0], k[1], k[2], curve.a(), curve.b(), n, h);
  }

  /** Empty for a curve that Bouncy Castle has no class of its own for. */
  public static Optional<X9ECParametersHolder> customArithmetic(Curve curve) {
    return Curves.builtIn(curve).map(known -> CustomNamedCurves.getByNameLazy(known.name()));
  }

  public ECCurve arithmetic() {
    return arithmetic;
  }

  @Override
  public Curve curve() {
    return curve;
  }

  @Override
  public byte[] multiplyBase(Scalar k) {
    return baseMultiplier.multiply(generator, k.toBigIntegerVariableTime()).getEncoded(false);
  }

  @Override
  public byte[] multiply(Scalar k, byte[] point) throws BadInputException {
    return fix(point).multiply(k);
  }

  @Override
  public FixedPoint fix(byte[] point) throws BadInputException {
    ECPoint valid = decode(point);
    return k -> valid.multiply(k.toBigIntegerVariableTime()).getEncoded(false);
  }

  @Override
  public FixedPoint fixTimesCofactor(byte[] point) throws BadInputException {
    if (equation == null) {
      equation = bareEquation(curve);
    }
    ECPoint onCurve = decode(equation, point);
    // The curve's own multiplier may take the subgroup for granted.
    ECPoint cleared =
        ECAlgorithms.referenceMultiply(
            arithmetic.createPoint(
                onCurve.getAffineXCoord().toBigInteger(), onCurve.getAffineYCoord().toBigInteger()),
            curve.h());
    if (cleared.isInfinity()) {
      throw new BadInputException("the point has small order");
    }
    return k -> cleared.multiply(k.toBigIntegerVariableTime()).getEncoded(false);
  }

  /** The textbook method, with unsigned digits: the library has no such multiplier. */
  @Override
  public byte[] multiplyByPaperWindow(Scalar k, byte[] point) throws BadInputException {
    ECPoint base = decode(point);
    List<ECPoint> multiples =
        Stream.iterate(arithmetic.getInfinity(), base::add).limit(1 << PAPER_WIDTH).toList();
    ECPoint sum = arithmetic.getInfinity();
    for (byte twoDigits : k.bytes()) {
      sum = sum.timesPow2(PAPER_WIDTH).add(multiples.get((twoDigits >> PAPER_WIDTH) & 15));
      sum = sum.timesPow2(PAPER_WIDTH).add(multiples.get(twoDigits & 15));
    }
    return sum.getEncoded(false);
  }

  @Override
  public Optional<byte[]> sumOfProducts(Scalar ofBase, Scalar ofPoint, byte[] point)
      throws BadInputException {
    ECPoint sum =
        ECAlgorithms.sumOfTwoMultiplies(
            generator,
            ofBase.toBigIntegerVariableTime(),
            decode(point),
            ofPoint.toBigIntegerVariableTime());
    return sum.isInfinity() ? Optional.empty() : Optional.of(sum.getEncoded(false));
  }

  @Override
  public Walk walk(byte[] point) throws BadInputException {
    ECPoint step = decode(point).twice();
    return new Walk() {
      private ECPoint position = step.twice();

      @Override
      public void add() {
        position = position.add(step);
      }

      @Override
      public void twice() {
        position = position.twice();
      }

      @Override
      public byte[] position() {
        return position.getEncoded(false);
      }
    };
  }

  private ECPoint decode(byte[] point) throws BadInputException {
    return decode(arithmetic, point);
  }

  private ECPoint decode(ECCurve on, byte[] point) throws BadInputException {
    curve.checkEncoding(point);
    int size = curve.fieldBytes();
    BigInteger x = new BigInteger(1, point, 1, size);
    BigInteger y = new BigInteger(1, point, 1 + size, size);
    if (!curve.holds(x.max(y))) {
      throw curve.coordinateTooLarge();
    }
    return validPoint(on, x, y).orElseThrow(curve::notOnCurve);
  }

  /** Checks the subgroup too, if the arithmetic knows of a cofactor. */
  public static Optional<ECPoint> validPoint(ECCurve arithmetic, BigInteger x, BigInteger y) {
    try {
      return Optional.of(arithmetic.validatePoint(x, y));
    } catch (IllegalArgumentException invalid) {
      return Optional.empty();
    }
  }
}
