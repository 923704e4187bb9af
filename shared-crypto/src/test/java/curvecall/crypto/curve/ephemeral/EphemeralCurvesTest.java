package curvecall.crypto.curve.ephemeral;

import static java.math.BigInteger.ONE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import curvecall.crypto.curve.Curve;
import curvecall.crypto.curve.ephemeral.EphemeralCurves.Derived;
import java.math.BigInteger;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.bouncycastle.math.ec.ECCurve;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class EphemeralCurvesTest {
  @Property(tries = 10, seed = "1")
  void aSeedGivesASoundCurve(@ForAll byte[] seed, @ForAll boolean twistSecure) {
    Derived derived = EphemeralCurves.derive(seed, twistSecure, EphemeralCurves::sieve);
    Curve curve = EphemeralCurves.derive(seed, twistSecure);
    assertEquals(derived.curve(), curve);
    assertEquals(twistSecure ? "ephemeral-twist" : "ephemeral", curve.name());
    assertSound(curve, derived.discriminant());
    if (twistSecure) {
      assertTrue(curve.p().add(ONE).shiftLeft(1).subtract(curve.n()).isProbablePrime(64));
    }
  }

  /** Seeds alone would seldom reach some rows. */
  @Test
  @Tag("slow")
  void everyDiscriminantGivesACurve() {
    Sieve sieve = new Sieve(2048, 4096);
    assertTrue(Discriminant.TABLE.size() >= 19 && Discriminant.TABLE.size() <= Long.SIZE);
    Candidate[] found = new Candidate[Discriminant.TABLE.size()];
    for (int seed = 0, missing = found.length; missing > 0; seed++) {
      assertTrue(seed < 100, "a discriminant never gives a prime order");
      Walk walk = Walk.from(new byte[] {(byte) seed}, false);
      long[] survivors = sieve.survivors(walk, 0);
      for (int row = 0; row < found.length; row++) {
        for (int step = 0; step < survivors.length && found[row] == null; step++) {
          if (((survivors[step] >> row) & 1) == 1) {
            Candidate candidate = walk.candidate(step, Discriminant.TABLE.get(row));
            if (candidate.isPrime(false)) {
              found[row] = candidate;
              missing--;
            }
          }
        }
      }
    }
    for (Candidate candidate : found) {
      assertSound(CurveBuilder.build("test", candidate), -candidate.discriminant().d());
    }
  }

  @Property(tries = 200, seed = "2")
  void sizesHoldAtBothEndsOfTheTableAndFarAlongTheWalk(@ForAll byte[] seed) {
    Walk walk = Walk.from(seed, true);
    Discriminant largest = Discriminant.TABLE.get(Discriminant.TABLE.size() - 1);
    for (Candidate each :
        List.of(walk.candidate(0, Discriminant.TABLE.get(0)), walk.candidate(1L << 60, largest))) {
      for (BigInteger number : List.of(each.p(), each.order(), each.twistOrder())) {
        assertEquals(256, number.bitLength());
        assertTrue(number.testBit(0));
      }
    }
  }

  @Test
  void threadsAgreeAndSeedsDiffer() {
    IntFunction<Curve> derive = i -> EphemeralCurves.derive(new byte[i], i % 4 == 0);
    List<Curve> curves = IntStream.range(0, 12).parallel().mapToObj(derive).toList();
    assertEquals(IntStream.range(0, 12).mapToObj(derive).toList(), curves);
    assertEquals(12, curves.stream().map(Curve::p).distinct().count());
  }

  private static void assertSound(Curve curve, int discriminant) {
    for (BigInteger prime : List.of(curve.p(), curve.n())) {
      assertEquals(256, prime.bitLength());
      assertTrue(prime.isProbablePrime(64));
    }
    assertEquals(ONE, curve.h());
    assertNotEquals(curve.p(), curve.n());
    var generator =
        new ECCurve.Fp(curve.p(), curve.a(), curve.b(), curve.n(), ONE)
            .validatePoint(curve.gx(), curve.gy());
    assertEquals(generator.negate(), generator.multiply(curve.n().subtract(ONE)));
    BigInteger frobenius =
        curve.p().add(ONE).subtract(curve.n()).pow(2).subtract(curve.p().shiftLeft(2));
    BigInteger d = BigInteger.valueOf(discriminant);
    assertEquals(frobenius, frobenius.divide(d).sqrt().pow(2).multiply(d));
  }
}
