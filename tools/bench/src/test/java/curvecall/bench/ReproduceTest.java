package curvecall.bench;

import static java.math.BigInteger.ONE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import curvecall.bench.Entrants.Entrant;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.curve.Curves;
import curvecall.crypto.curve.Scalar;
import curvecall.crypto.engine.Arithmetic;
import curvecall.crypto.engine.Engine;
import curvecall.crypto.suite.rsa.RsaLoopback;
import java.math.BigInteger;
import java.security.SecureRandom;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReproduceTest {
  @ParameterizedTest
  @CsvSource({
    "affine, EW256357",
    "affine, P-256",
    "affine, cm1318",
    "affine-special, cm1318",
    "projective, cm1318",
    "projective-special, cm1318",
    "projective, brainpoolP256r1"
  })
  void textbookArithmeticAgreesWithBouncyCastle(String name, String curveName) throws Exception {
    Curve curve = Curves.named(curveName);
    Arithmetic ours = Textbook.named(name, curve);
    Arithmetic theirs = Engine.GENERIC.group(curve);
    Ecdsa scalars = new Ecdsa(theirs, new SecureRandom());
    Random random = new Random(1);
    byte[] point = curve.generator();
    BigInteger last = curve.n().subtract(ONE);
    for (BigInteger value :
        List.of(ONE, last, new BigInteger(253, random), new BigInteger(250, random))) {
      Scalar k = scalars.scalar(value);
      assertArrayEquals(theirs.multiplyBase(k), ours.multiplyBase(k));
      assertArrayEquals(
          theirs.sumOfProducts(k, k, point).orElse(null),
          ours.sumOfProducts(k, k, point).orElse(null));
      byte[] product = theirs.multiply(k, point);
      assertArrayEquals(product, ours.multiply(k, point));
      assertArrayEquals(product, ours.multiplyByPaperWindow(k, point));
      point = product;
    }
    Arithmetic.Walk walk = ours.walk(point);
    walk.add();
    walk.twice();
    assertArrayEquals(
        theirs.multiply(scalars.scalar(BigInteger.valueOf(12)), point), walk.position());
  }

  @Test
  void theSpecialReductionAgreesWithDivision() throws Exception {
    Curve curve = Curves.named("cm1318");
    TextbookFormulas special = new TextbookFormulas(curve, true, true);
    Random random = new Random(2);
    for (int bits = 0; bits < 800; bits++) {
      BigInteger nearPrime = curve.p().add(BigInteger.valueOf(bits - 400));
      for (BigInteger size : List.of(new BigInteger(bits, random), nearPrime, nearPrime.pow(2))) {
        assertEquals(size.mod(curve.p()), special.reduce(size));
        assertEquals(size.negate().mod(curve.p()), special.reduce(size.negate()));
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"1024, 160", "2048, 256"})
  void dsaHasTheArticlesSizesAndVerifies(int bits, int subgroupBits) throws Exception {
    var group = Dsa.group(bits);
    assertEquals(bits, group.getP().bitLength());
    assertEquals(subgroupBits, group.getQ().bitLength());
    assertEquals(true, Dsa.workload("verify", bits).run(0));
  }

  @Test
  void sizesAreThoseOfThePapersTable11() throws Exception {
    Entrants entrants =
        new Entrants(
            List.of(
                new Entrant("seal", "brainpoolP160r1", "generic", 1024),
                new Entrant("seal", "1024", "rsa", 1024)),
            Map.of("1024", RsaLoopback.primes(1024)));
    assertEquals(List.of(1145, 1296), entrants.sealedLengths());
  }

  @Test
  void aRaceGivesEachWorkloadItsOwnTimes() throws Exception {
    Workload sleeper =
        i -> {
          Thread.sleep(3);
          return i;
        };
    double[][] timesUs = Race.run(List.of(i -> i, sleeper), 0, 6, 1);
    assertEquals(6, timesUs[1].length);
    for (double us : timesUs[1]) {
      assertTrue(us >= 2900, "a sleep of 3 ms took " + us);
    }
  }
}
