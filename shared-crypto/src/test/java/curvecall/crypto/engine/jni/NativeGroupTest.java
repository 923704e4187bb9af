package curvecall.crypto.engine.jni;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import curvecall.crypto.BadInputException;
import curvecall.crypto.Vectors;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.curve.Curves;
import curvecall.crypto.curve.Group;
import curvecall.crypto.curve.Product;
import curvecall.crypto.curve.Scalar;
import curvecall.crypto.engine.Engine;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** The C code through JNI. The tests in shared-crypto/tests run it on its own. */
class NativeGroupTest {
  private static final int CASES = 100_000;
  private static final int CHAINS = 20;

  @BeforeEach
  void theLibraryHasLoaded() {
    Vectors.require(Engine.NATIVE.obstacle().isEmpty(), Engine.NATIVE.obstacle().orElse(""));
  }

  @Test
  @Tag("slow")
  void everyPathEqualsGenericOnAHundredThousandCases() {
    List<Executable> checks = new ArrayList<>();
    for (NativePath path : NativePath.values()) {
      for (String name :
          path.obstacle().isEmpty() ? List.of("EW256357", "P-256") : List.<String>of()) {
        checks.add(() -> checkChains(NativeGroup.of(Curves.named(name), path)));
      }
    }
    checks.parallelStream().forEach(Assertions::assertDoesNotThrow);
  }

  /**
   * Each product is the next case's point, so a wrong one would spoil all that follow. That lets
   * generic, which is ten times slower, check a hundred cases with one multiplication.
   */
  private static void checkChains(Group group) throws BadInputException {
    Curve curve = group.curve();
    Group generic = Engine.GENERIC.group(curve);
    Random random = new Random(1);
    BigInteger[] logs =
        Stream.generate(() -> BigInteger.ONE).limit(CHAINS).toArray(BigInteger[]::new);
    byte[][] points = Stream.generate(curve::generator).limit(CHAINS).toArray(byte[][]::new);
    for (int step = 1; step <= CASES / CHAINS; step++) {
      List<Product> once = new ArrayList<>();
      List<Product> fixed = new ArrayList<>();
      for (int i = 0; i < CHAINS; i++) {
        BigInteger k = new BigInteger(256, random);
        logs[i] = logs[i].multiply(k).mod(curve.n());
        once.add(Product.of(Vectors.scalar(curve, k), points[i]));
        fixed.add(Product.of(Vectors.scalar(curve, logs[i]), group.base()));
      }
      int cut = step % CHAINS; // so that batches have every size
      group.multiplyAll(once.subList(0, cut));
      group.multiplyAll(Stream.concat(fixed.stream(), once.stream().skip(cut)).toList());
      for (int i = 0; i < CHAINS; i++) {
        points[i] = once.get(i).result();
        assertArrayEquals(points[i], fixed.get(i).result());
        if (step % 100 == 0) {
          assertArrayEquals(generic.multiplyBase(fixed.get(i).scalar()), points[i]);
        }
      }
    }
  }

  @Test
  void aPointThatIsInvalidOrOfTheWrongLengthFailsAlone() throws Exception {
    Curve curve = Curves.named("EW256357");
    Group group = Engine.NATIVE.group(curve);
    Scalar k = Vectors.scalar(curve, BigInteger.TEN);
    byte[] good = curve.generator();
    byte[] offTheCurve = good.clone();
    offTheCurve[64] ^= 1;
    List<Product> batch =
        Stream.of(good, offTheCurve, good, Arrays.copyOf(good, 64), new byte[1000], good)
            .map(point -> Product.of(k, point))
            .toList();
    group.multiplyAll(batch);
    for (Product each : batch) {
      if (Arrays.equals(each.point(), good)) {
        assertArrayEquals(Engine.GENERIC.group(curve).multiplyBase(k), each.result());
      } else {
        assertThrows(BadInputException.class, each::result);
      }
    }
  }

  @Test
  void theScalarsAndTablesOfAnotherCurveNeverReachTheC() throws Exception {
    Group group = Engine.NATIVE.group(Curves.named("EW256357"));
    Scalar tooLong = Vectors.scalar(Curves.named("P-384"), BigInteger.TEN);
    Scalar k = Vectors.scalar(group.curve(), BigInteger.TEN);
    Product foreign = Product.of(k, Engine.NATIVE.group(Curves.named("P-256")).base());
    assertThrows(IllegalArgumentException.class, () -> group.multiplyBase(tooLong));
    assertThrows(IllegalArgumentException.class, () -> group.multiplyAll(List.of(foreign)));
    assertEquals(65, group.multiplyBase(k).length);
  }
}
