package curvecall.io.system;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PunctualWaitTest {
  private static final long US = 1_000;
  private static final long PERIOD_NS = 20_000 * US;
  private static final int WAITS = 1000;

  /** A sleeper wakes as late as the test says, and reading the time takes 1 µs of the core. */
  private static final class Host extends Clock {
    LongSupplier latenessNs;
    long nowNs;
    long busyNs;

    Host(LongSupplier latenessNs) {
      this.latenessNs = latenessNs;
    }

    @Override
    public long nowNs() {
      busyNs += US;
      nowNs += US;
      return nowNs;
    }

    @Override
    public void park(long durationNs) {
      nowNs += durationNs + latenessNs.getAsLong();
    }

    /** How late each of a timer's waits ended, in order of size. */
    long[] play(int streams) {
      busyNs = 0;
      long[] lateNs = new long[WAITS];
      for (int i = 0; i < WAITS; i++) {
        long dueNs = nowNs + PERIOD_NS / streams;
        while (nowNs() < dueNs) {
          stepToward(dueNs, streams);
        }
        lateNs[i] = nowNs - dueNs;
      }
      Arrays.sort(lateNs);
      return lateNs;
    }

    long spinOfAWaitUs() {
      return busyNs / WAITS / US;
    }
  }

  private static Host lateBy(long leastUs, long mostUs) {
    SplittableRandom random = new SplittableRandom(1);
    return new Host(() -> random.nextLong(leastUs, mostUs + 1) * US);
  }

  @ParameterizedTest
  @CsvSource({"50, 100", "0, 1000", "1000, 1000", "0, 4000"})
  void aWaitEndsOnTimeHoweverLateTheHostWakesASleeper(long leastUs, long mostUs) {
    assertTrue(lateBy(leastUs, mostUs).play(1)[WAITS * 98 / 100] < 5 * US);
  }

  @Test
  void stallsDoNotLengthenTheSpin() {
    SplittableRandom random = new SplittableRandom(1);
    Host host = new Host(() -> random.nextInt(10) == 0 ? 8000 * US : 60 * US);
    host.play(1);
    assertTrue(host.spinOfAWaitUs() < 300);
  }

  @Test
  void theSpinShrinksWhenTheHostBecomesPunctual() {
    Host host = lateBy(1000, 1000);
    host.play(1);
    host.latenessNs = () -> 60 * US;
    host.play(1);
    assertTrue(host.spinOfAWaitUs() < 300);
  }

  @Test
  void aSleeperThatIsWokenEarlyTeachesNothing() {
    Host host = lateBy(1000, 1000);
    host.play(1);
    host.latenessNs = () -> -PERIOD_NS / 2;
    for (int i = 0; i < WAITS; i++) {
      host.stepToward(host.nowNs + PERIOD_NS);
    }
    host.latenessNs = () -> 1000 * US;
    assertTrue(host.play(1)[WAITS - 1] < 5 * US);
  }

  @Test
  void aFewStreamsOnALateHostAreAsPunctualAsOnAGoodOne() {
    assertTrue(lateBy(0, 1000).play(3)[WAITS / 2] < 60 * US);
  }

  @ParameterizedTest
  @CsvSource({"50, 100, 3", "0, 1000, 100"})
  void severalStreamsLeaveTheCoreToOthers(long leastUs, long mostUs, int streams) {
    Host host = lateBy(leastUs, mostUs);
    host.play(streams);
    assertEquals(5.0, (double) host.spinOfAWaitUs(), 2); // what reading the time takes
  }
}
