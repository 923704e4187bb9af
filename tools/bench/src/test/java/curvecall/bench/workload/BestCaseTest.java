package curvecall.bench.workload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import curvecall.crypto.engine.Engine;
import java.util.Arrays;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BestCaseTest {
  /**
   * Inputs from the two ends of the list are the two sides of one exchange, so they agree only if
   * both multiplied. A bare x shows that the provider's own call ran, without our engine's imports.
   */
  @ParameterizedTest
  @ValueSource(strings = {"aws-lc", "sunec"})
  void aProviderMultipliesWithKeysThatItAlreadyHas(String engine) throws Exception {
    assumeTrue(engine.equals("sunec") || Engine.AWS_LC.obstacle().isEmpty(), "no aws-lc here");
    Workload multiply = Workload.of("multiply", "none", "P-256", engine, 0);
    byte[] secret = (byte[]) multiply.run(0);
    assertEquals(32, secret.length);
    assertArrayEquals(secret, (byte[]) multiply.run(Workload.INPUTS - 1));
    assertArrayEquals(secret, (byte[]) multiply.run(0));
    assertFalse(Arrays.equals(secret, (byte[]) multiply.run(1)));
  }
}
