package curvecall.bench;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import curvecall.bench.workload.Workload;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimingTest {
  @ParameterizedTest
  @CsvSource({"0, false", "40, true"})
  void theTimingCheckFindsASmallLeakUnderHeavyNoiseAndNoneWithout(int leakNs, boolean leaks) {
    Random random = new Random(1);
    long[] timesNs = new long[50_000];
    boolean[] isFixed = new boolean[timesNs.length];
    for (int i = 0; i < timesNs.length; i++) {
      isFixed[i] = random.nextBoolean();
      long stallNs = random.nextInt(200) == 0 ? 3_000_000 : 0;
      timesNs[i] =
          80_000 + Math.round(500 * random.nextGaussian()) + stallNs + (isFixed[i] ? leakNs : 0);
    }
    assertEquals(leaks, Math.abs(TimingCheck.judge(timesNs, isFixed).t()) >= 4.5);
  }

  @Test
  void interleavingGivesEachWorkloadItsOwnTimes() throws Exception {
    Workload sleeper =
        i -> {
          Thread.sleep(3);
          return i;
        };
    double[][] timesUs = InterleavedTimer.run(List.of(i -> i, sleeper), 0, 6, 1);
    assertEquals(6, timesUs[1].length);
    for (double us : timesUs[1]) {
      assertTrue(us >= 2900, "a sleep of 3 ms took " + us);
    }
  }
}
