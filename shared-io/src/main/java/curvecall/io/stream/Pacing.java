package curvecall.io.stream;

import curvecall.io.system.Clock;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** Times the senders of one process, and spreads their packets so that few are due together. */
public final class Pacing {
  /** The fractional parts of its multiples are evenly spread, however many there are. */
  private static final double GOLDEN_RATIO = 0.6180339887498949;

  final Clock clock;
  private final AtomicInteger streaming = new AtomicInteger();
  private final AtomicLong begun = new AtomicLong();
  private volatile Long ownOffsetNs;

  Pacing(Clock clock) {
    this.clock = clock;
  }

  /**
   * An offset says where in each period of the host's clock a lone stream's packets are due.
   * Processes with different offsets then take turns. With null, a stream starts when it can.
   */
  public void setOffset(Long offsetNs) {
    ownOffsetNs = offsetNs;
  }

  /** When a stream's first packet is due. If others are running, it gets an offset of its own. */
  long begin(long earliestNs, long periodNs) {
    boolean alone = streaming.getAndIncrement() == 0;
    if (alone && ownOffsetNs == null) {
      return earliestNs;
    }
    long offsetNs =
        alone ? ownOffsetNs : (long) (begun.incrementAndGet() * GOLDEN_RATIO % 1 * periodNs);
    return earliestNs + Math.floorMod(offsetNs - earliestNs, periodNs);
  }

  void end() {
    streaming.decrementAndGet();
  }

  void stepToward(long deadlineNs) {
    clock.stepToward(deadlineNs, streaming.get());
  }
}
