package curvecall.io.endpoint;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import curvecall.crypto.BadInputException;
import curvecall.crypto.suite.Opener;
import curvecall.crypto.suite.Sealer;
import curvecall.io.system.Clock;
import org.junit.jupiter.api.Test;

class SlowdownTest {
  private long nowNs;
  private long cpuNs;
  private final Clock clock =
      new Clock() {
        @Override
        public long nowNs() {
          return nowNs;
        }

        @Override
        public void waitPreciselyUntil(long deadlineNs) {
          nowNs = Math.max(nowNs, deadlineNs);
        }
      };
  private final Slowdown tenTimes = new Slowdown(10, clock, () -> cpuNs);

  private byte[] work(long workNs, long stalledNs) {
    cpuNs += workNs;
    nowNs += workNs + stalledNs;
    return new byte[0];
  }

  @Test
  void sealingTakesSoManyTimesAsLongButAStallIsNotMultiplied() {
    Sealer sealer = tenTimes.sealer((header, seq, payload) -> work(100, seq));
    sealer.seal(null, 0, null);
    assertEquals(1000, nowNs);
    sealer.seal(null, 5000, null);
    assertEquals(7000, nowNs);
  }

  @Test
  void aRejectedPacketIsSlowedToo() {
    Opener opener =
        tenTimes.opener(
            (header, seq, bytes) -> {
              var unused = work(30, 0);
              throw new BadInputException("forged");
            });
    assertThrows(BadInputException.class, () -> opener.open(null, 0, null));
    assertEquals(300, nowNs);
  }

  @Test
  void cpuTimeThatAdvancesOnlyInTicksIsNotUsed() {
    assertEquals(-1, Slowdown.finerOf(() -> ++cpuNs / 15, () -> -1).getAsLong());
    assertEquals(20, Slowdown.finerOf(() -> nowNs++, () -> -1).getAsLong());
  }

  @Test
  void noSlowdownLeavesTheTimedPathAlone() {
    Sealer sealer = (header, seq, payload) -> payload;
    assertSame(sealer, new Slowdown(1, clock).sealer(sealer));
  }
}
