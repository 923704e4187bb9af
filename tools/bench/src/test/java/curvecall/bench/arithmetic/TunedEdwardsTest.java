package curvecall.bench.arithmetic;

import static curvecall.bench.arithmetic.ArithmeticTest.scalar;
import static java.math.BigInteger.ONE;
import static java.math.BigInteger.ZERO;
import static org.bouncycastle.util.Arrays.concatenate;
import static org.bouncycastle.util.BigIntegers.asUnsignedByteArray;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.curve.Equations;
import curvecall.crypto.curve.Scalar;
import curvecall.crypto.curve.Weierstrass;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.bouncycastle.math.ec.ECAlgorithms;
import org.bouncycastle.math.ec.ECCurve;
import org.bouncycastle.math.ec.ECPoint;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Against Bouncy Castle, on the Weierstrass form of the same curve. */
class TunedEdwardsTest {
  private final TunedEdwards edwards = new TunedEdwards();
  private final Curve curve = edwards.curve();
  private final BigInteger p = curve.p();
  private final ECCurve equation = Equations.withoutOrder(curve);
  private final Random random = new Random(1);

  TunedEdwardsTest() throws BadInputException {}

  private ECPoint mapped(byte[] point) {
    BigInteger x = new BigInteger(1, point, 1, 32);
    BigInteger y = new BigInteger(1, point, 33, 32);
    Weierstrass form = Weierstrass.ofEdwards(p, p.subtract(ONE), TunedEdwards.D, x, y);
    return equation.validatePoint(form.x(), form.y());
  }

  private static byte[] encoded(BigInteger x, BigInteger y) {
    return concatenate(new byte[] {4}, asUnsignedByteArray(32, x), asUnsignedByteArray(32, y));
  }

  /** Any point of the curve, from y^2 = (1 + x^2) / (1 - d x^2). */
  private byte[] anyPoint() {
    while (true) {
      BigInteger x = new BigInteger(255, random);
      BigInteger over = ONE.subtract(TunedEdwards.D.multiply(x.pow(2))).modInverse(p);
      BigInteger yy = ONE.add(x.pow(2)).multiply(over).mod(p);
      BigInteger y = yy.modPow(p.add(ONE).shiftRight(2), p);
      if (y.pow(2).mod(p).equals(yy)) {
        return encoded(x, y);
      }
    }
  }

  private List<BigInteger> scalars() {
    List<BigInteger> scalars = new ArrayList<>();
    for (int i = 1; i <= 66; i++) {
      scalars.add(BigInteger.valueOf(i));
      scalars.add(curve.n().subtract(BigInteger.valueOf(i)));
      scalars.add(ONE.shiftLeft(254 - i));
      scalars.add(new BigInteger(300, random).mod(curve.n()));
    }
    return scalars;
  }

  @Test
  void multipliesTheBasePoint() throws Exception {
    ECPoint generator = equation.decodePoint(curve.generator());
    for (BigInteger k : scalars()) {
      assertEquals(generator.multiply(k), mapped(edwards.multiplyBase(scalar(curve, k))));
    }
  }

  @Test
  @Tag("slow")
  void multipliesPointsOfEveryCoset() throws Exception {
    Set<ECPoint> cosets = new HashSet<>();
    for (BigInteger k : scalars()) {
      byte[] point = anyPoint();
      assertEquals(
          ECAlgorithms.referenceMultiply(mapped(point), k.shiftLeft(2)),
          mapped(edwards.multiplyTimesCofactor(scalar(curve, k), point)));
      if (cosets.size() < 4) {
        cosets.add(ECAlgorithms.referenceMultiply(mapped(point), curve.n()).normalize());
      }
    }
    assertEquals(4, cosets.size());
  }

  @Test
  void refusesBadPoints() throws Exception {
    assertRefused("small order", encoded(ZERO, ONE));
    assertRefused("small order", encoded(ZERO, p.subtract(ONE)));
    assertRefused("not on", encoded(ONE, ONE));
    assertRefused("below the prime", encoded(p, ONE));
    assertRefused("bytes", new byte[64]);
  }

  private void assertRefused(String reason, byte[] point) throws BadInputException {
    Scalar k = scalar(curve, ONE);
    var refusal =
        assertThrows(BadInputException.class, () -> edwards.multiplyTimesCofactor(k, point));
    assertTrue(refusal.getMessage().contains(reason), refusal.getMessage());
  }
}
