package curvecall.bench.arithmetic;

import curvecall.bench.arithmetic.EdwardsFormulas.Extended;
import curvecall.bench.arithmetic.EdwardsFormulas.Term;
import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.curve.Curves;
import curvecall.crypto.curve.Scalar;
import curvecall.crypto.engine.tuned.Field;
import curvecall.crypto.engine.tuned.Inverter;
import curvecall.crypto.engine.tuned.SignedDigits;
import java.math.BigInteger;
import org.bouncycastle.util.BigIntegers;

/**
 * The curve numsp256t1 in its twisted Edwards form, with the field, digits and windows of {@link
 * TunedGroup}, and constant-time like it. Points are 04, x, y in Edwards coordinates.
 *
 * <p>Here d is a square, so the addition fails when a sum or difference is one of the two points of
 * order 4, which lie at infinity. No point has order 8, so doubling never fails. A point from
 * outside is therefore first doubled twice, into the prime subgroup, where addition is complete.
 */
public final class TunedEdwards {
  static final BigInteger D = BigInteger.valueOf(15342);
  private static final BigInteger GX = BigInteger.valueOf(13);
  private static final BigInteger GY =
      new BigInteger("7d0ab41e2a1276dba3d330b39fa046bfbe2a6d63824d303f707f6fb5331cadba", 16);

  private static final int WIDTH = 5;
  private static final int ENTRIES = 1 << (WIDTH - 1);

  /** The order has only 254 bits, so a scalar needs one digit fewer. */
  private static final int TOP = SignedDigits.count(WIDTH) - 2;

  private final Curve curve;
  private final Field field;
  private final Inverter inverter;
  private final SignedDigits digits;
  private final EdwardsFormulas formulas;
  private final EdwardsMultiples multiples = new EdwardsMultiples(ENTRIES);
  private final EdwardsMultiples[] generatorTables = new EdwardsMultiples[TOP + 1];
  private final Extended sum = new Extended();
  private final Extended other = new Extended();
  private final Term term = new Term();
  private final Term step = new Term();
  private final long[] d = Field.element();

  public TunedEdwards() throws BadInputException {
    curve = Curves.named("numsp256t1");
    field = Field.of(curve.p()).orElseThrow();
    inverter = new Inverter(field, curve.p());
    digits = new SignedDigits(curve);
    load(d, D);
    formulas = new EdwardsFormulas(field, d);
    Extended base = new Extended();
    load(base.x, GX);
    load(base.y, GY);
    field.setOne(base.z);
    field.multiply(base.t, base.x, base.y);
    for (int index = 0; index <= TOP; index++) {
      generatorTables[index] = new EdwardsMultiples(ENTRIES);
      copy(sum, base);
      fill(generatorTables[index], true);
      doubleTimes(base, WIDTH);
    }
  }

  /** The same group in Weierstrass form, whose scalars serve here too. */
  public Curve curve() {
    return curve;
  }

  public byte[] multiplyBase(Scalar k) {
    long negated = digits.load(k);
    clearSum();
    for (int index = 0; index <= TOP; index++) {
      generatorTables[index].selectAffine(term, digit(index));
      formulas.addAffine(sum, term);
      formulas.completeT(sum);
    }
    return encodeSum(negated);
  }

  /** 4 k P, as in cofactor Diffie-Hellman, for a point that is validated first. */
  public byte[] multiplyTimesCofactor(Scalar k, byte[] point) throws BadInputException {
    decodeIntoSum(point);
    doubleTimes(sum, 2);
    Field.copy(other.x, sum.x);
    if (field.isZero(other.x) != 0) {
      throw new BadInputException("the point has small order");
    }
    fill(multiples, false);
    long negated = digits.load(k);
    clearSum();
    for (int index = TOP; index >= 0; index--) {
      multiples.select(term, digit(index));
      formulas.add(sum, term);
      if (index > 0) {
        doubleTimes(sum, WIDTH);
      }
    }
    return encodeSum(negated);
  }

  /** The top digit of {@link SignedDigits} is always 1 here, so it is added to the one below. */
  private int digit(int index) {
    return digits.digit(index, WIDTH) + (index == TOP ? 1 << WIDTH : 0);
  }

  /** Fills the table with the odd multiples of {@code sum}, and destroys {@code sum}. */
  private void fill(EdwardsMultiples table, boolean affine) {
    copy(other, sum);
    doubleTimes(other, 1);
    formulas.prepare(step, other);
    for (int entry = 0; entry < ENTRIES; entry++) {
      if (entry > 0) {
        formulas.add(sum, step);
        formulas.completeT(sum);
      }
      if (affine) {
        makeSumAffine();
      }
      formulas.prepare(term, sum);
      table.put(entry, term);
    }
  }

  private void doubleTimes(Extended p, int times) {
    for (int i = 0; i < times; i++) {
      formulas.twice(p);
    }
    formulas.completeT(p);
  }

  private void clearSum() {
    Field.subtract(sum.x, sum.x, sum.x);
    Field.copy(sum.t, sum.x);
    field.setOne(sum.y);
    field.setOne(sum.z);
  }

  private void makeSumAffine() {
    inverter.invert(sum.z, sum.z);
    field.multiply(sum.x, sum.x, sum.z);
    field.multiply(sum.y, sum.y, sum.z);
    field.multiply(sum.t, sum.x, sum.y);
    field.setOne(sum.z);
  }

  /** Leaves t unset. */
  private void decodeIntoSum(byte[] point) throws BadInputException {
    curve.checkEncoding(point);
    if (!field.decode(sum.x, point, 1) || !field.decode(sum.y, point, 1 + Field.BYTES)) {
      throw curve.coordinateTooLarge();
    }
    field.setOne(sum.z);
    // d x^2 y^2 + 1 + x^2 - y^2, in sizes of at most 4.
    field.square(other.x, sum.x);
    field.square(other.y, sum.y);
    field.multiply(other.t, other.x, other.y);
    field.multiply(other.t, other.t, d);
    Field.combine(other.t, 1, other.t, 1, sum.z);
    Field.subtract(other.x, other.x, other.y);
    Field.combine(other.t, 1, other.t, 1, other.x);
    if (field.isZero(other.t) == 0) {
      throw new BadInputException("the point is not on " + curve.name());
    }
  }

  private byte[] encodeSum(long negated) {
    Field.negateIf(sum.x, negated);
    makeSumAffine();
    byte[] encoded = new byte[curve.pointBytes()];
    encoded[0] = Curve.UNCOMPRESSED;
    field.encode(sum.x, encoded, 1);
    field.encode(sum.y, encoded, 1 + Field.BYTES);
    return encoded;
  }

  private void load(long[] r, BigInteger constant) {
    field.decode(r, BigIntegers.asUnsignedByteArray(Field.BYTES, constant), 0);
  }

  private static void copy(Extended r, Extended p) {
    Field.copy(r.x, p.x);
    Field.copy(r.y, p.y);
    Field.copy(r.z, p.z);
    Field.copy(r.t, p.t);
  }
}
