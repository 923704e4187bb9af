package curvecall.crypto.engine.tuned;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.bouncycastle.util.BigIntegers;

/** Every field operation against BigInteger, on limbs pushed to their stated bounds. */
class FieldTest {
  // The bounds that the comment on Field states.
  private static final long UNIT_SIZE = (1L << 52) + (1L << 40);
  private static final int MAX_SIZE = 15;

  private static final long LIMIT = MAX_SIZE * UNIT_SIZE;

  /** Knows what a limb array stands for, without the field's own conversions. */
  record Oracle(BigInteger p, Field field, BigInteger unscale) {
    static Oracle of(BigInteger p) {
      Field field = Field.of(p).orElseThrow();
      return new Oracle(
          p,
          field,
          field instanceof P256Field
              ? BigInteger.TWO.modPow(BigInteger.valueOf(-260), p)
              : BigInteger.ONE);
    }

    BigInteger value(long[] limbs) {
      BigInteger sum = BigInteger.ZERO;
      for (int i = Field.LIMBS - 1; i >= 0; i--) {
        sum = sum.shiftLeft(Field.LIMB_BITS).add(BigInteger.valueOf(limbs[i]));
      }
      return sum.multiply(unscale).mod(p);
    }

    void assertHolds(BigInteger expected, long[] limbs, int size) {
      assertEquals(expected.mod(p), value(limbs));
      assertTrue(
          LongStream.of(limbs).allMatch(limb -> Math.abs(limb) <= size * UNIT_SIZE),
          Arrays.toString(limbs));
    }
  }

  @Provide
  Arbitrary<Oracle> fields() {
    // The last is the prime with the largest c that the field takes.
    BigInteger top = BigInteger.ONE.shiftLeft(256);
    BigInteger furthest = top.subtract(BigInteger.valueOf(1024)).nextProbablePrime();
    return Arbitraries.of(
        Stream.of(
                P256Field.PRIME,
                top.subtract(BigInteger.valueOf(357)),
                top.subtract(BigInteger.valueOf(189)),
                furthest)
            .map(Oracle::of)
            .toList());
  }

  @Provide
  Arbitrary<long[]> elements() {
    Arbitrary<Long> extreme =
        Arbitraries.of(
            LIMIT, -LIMIT, LIMIT - 1, 1 - LIMIT, 0L, 1L, -1L, Field.LIMB_MASK, Field.LIMB_MASK + 1);
    Arbitrary<Long> any = Arbitraries.randomValue(random -> random.nextLong() % LIMIT);
    return Arbitraries.oneOf(
        Stream.of(
                Arbitraries.of(LIMIT, -LIMIT),
                extreme,
                any,
                Arbitraries.oneOf(List.of(extreme, any)))
            .map(limb -> limb.array(long[].class).ofSize(Field.LIMBS))
            .toList());
  }

  @Property(seed = "1", tries = 20_000)
  void multiplyAndSquare(
      @ForAll("fields") Oracle f, @ForAll("elements") long[] a, @ForAll("elements") long[] b) {
    long[] r = a.clone();
    f.field().multiply(r, r, b);
    f.assertHolds(f.value(a).multiply(f.value(b)), r, 1);
    r = b.clone();
    f.field().square(r, r);
    f.assertHolds(f.value(b).pow(2), r, 1);
  }

  @Property(seed = "2", tries = 2000)
  void linearOperations(
      @ForAll("fields") Oracle f,
      @ForAll("elements") long[] a,
      @ForAll("elements") long[] b,
      @ForAll boolean masked) {
    long[] r = a.clone();
    Field.combine(r, 4, r, -8, b);
    f.assertHolds(f.value(a).shiftLeft(2).subtract(f.value(b).shiftLeft(3)), r, 12 * MAX_SIZE);
    Field.subtract(r, a, b);
    f.assertHolds(f.value(a).subtract(f.value(b)), r, 2 * MAX_SIZE);
    r = a.clone();
    Field.copyIf(r, b, masked ? -1 : 0);
    Field.negateIf(r, masked ? -1 : 0);
    f.assertHolds(masked ? f.value(b).negate() : f.value(a), r, MAX_SIZE);
  }

  @Property(seed = "3", tries = 10_000)
  void invert(@ForAll("fields") Oracle f, @ForAll("elements") long[] a) {
    long[] r = a.clone();
    new Inverter(f.field(), f.p()).invert(r, r);
    f.assertHolds(f.value(a).signum() == 0 ? BigInteger.ZERO : f.value(a).modInverse(f.p()), r, 2);
  }

  @Property(seed = "4", tries = 5000)
  void encodeIsCanonical(@ForAll("fields") Oracle f, @ForAll("elements") long[] a) {
    assertEncodes(f, a);
  }

  @Property(seed = "5", tries = 2000)
  void multiplesOfThePrimeAndTheirNeighbours(
      @ForAll("fields") Oracle f,
      @ForAll @IntRange(min = -200, max = 200) int multiple,
      @ForAll @IntRange(min = -2, max = 2) int step) {
    BigInteger stored =
        f.p()
            .multiply(BigInteger.valueOf(multiple))
            .add(BigInteger.valueOf(step).multiply(f.unscale().modInverse(f.p())).mod(f.p()));
    long[] a =
        IntStream.range(0, Field.LIMBS)
            .mapToLong(i -> stored.shiftRight(52 * i).longValue() & (i < 4 ? Field.LIMB_MASK : -1))
            .toArray();
    assertEquals(BigInteger.valueOf(step).mod(f.p()), f.value(a));
    assertEncodes(f, a);
  }

  @Property(seed = "6", tries = 2000)
  void decodeTakesExactlyTheNumbersBelowThePrime(
      @ForAll("fields") Oracle f,
      @ForAll @IntRange(min = -1, max = 1) int sign,
      @ForAll @IntRange(max = 255) int bit) {
    BigInteger number =
        f.p().add(BigInteger.valueOf(sign).shiftLeft(bit)).mod(BigInteger.ONE.shiftLeft(256));
    long[] r = Field.element();
    assertEquals(
        number.compareTo(f.p()) < 0,
        f.field().decode(r, BigIntegers.asUnsignedByteArray(33, number), 1));
    f.assertHolds(number, r, 1);
  }

  @Property(seed = "7", tries = 2000)
  void pointFormulasKeepTheirSizes(
      @ForAll("fields") Oracle f,
      @ForAll("elements") long[] x,
      @ForAll("elements") long[] y,
      @ForAll("elements") long[] z) {
    // The formulas are identities in x, y and z, so they can be checked off the curve, at size 9.
    Point p = new Point();
    for (int i = 0; i < Field.LIMBS; i++) {
      p.x[i] = x[i] / MAX_SIZE * 9;
      p.y[i] = y[i] / MAX_SIZE * 9;
      p.z[i] = z[i] / MAX_SIZE * 9;
    }
    BigInteger x1 = f.value(p.x);
    BigInteger y1 = f.value(p.y);
    BigInteger z1 = f.value(p.z);
    BigInteger slope = x1.pow(2).subtract(z1.pow(4)).multiply(BigInteger.valueOf(3));
    BigInteger xyy = x1.multiply(y1.pow(2)).shiftLeft(2);
    BigInteger x2 = slope.pow(2).subtract(xyy.shiftLeft(1));
    new PointFormulas(f.field()).twice(p);
    f.assertHolds(x2, p.x, 9);
    f.assertHolds(slope.multiply(xyy.subtract(x2)).subtract(y1.pow(4).shiftLeft(3)), p.y, 9);
    f.assertHolds(y1.multiply(z1).shiftLeft(1), p.z, 9);
  }

  private static void assertEncodes(Oracle f, long[] a) {
    byte[] bytes = new byte[Field.BYTES];
    f.field().encode(a.clone(), bytes, 0);
    assertEquals(f.value(a), new BigInteger(1, bytes));
    assertEquals(f.value(a).signum() == 0 ? -1 : 0, f.field().isZero(a.clone()));
  }
}
