package curvecall.io.system;

import java.io.InterruptedIOException;
import java.util.Arrays;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;

/**
 * The monotonic clock behind every logged time. A call's threads also start and wait through it, so
 * that a test's subclass can run them in simulated time.
 */
public class Clock {
  public static final Clock SYSTEM = new Clock();

  /** Enough where a sleeper wakes about 0.1 ms late, as on Linux. */
  private static final long LEAST_SPIN_NS = 300_000;

  private static final long MOST_SPIN_NS = 5_000_000;

  /** Several streams share this much: a tenth of a core, at 50 packets a second each. */
  private static final long SHARED_SPIN_NS = 2_000_000;

  private final Lateness lateness = new Lateness();

  public interface Task {
    void run() throws Exception;
  }

  /** How late the last sleepers woke, and so how long a punctual wait must spin at its end. */
  private static final class Lateness {
    private final long[] lastNs = new long[64];
    private final long[] sortedNs = new long[lastNs.length];
    private long seen;
    volatile long spinNs = LEAST_SPIN_NS;

    synchronized void add(long lateNs) {
      lastNs[(int) (seen++ % lastNs.length)] = lateNs;
      int count = (int) Math.min(seen, lastNs.length);
      System.arraycopy(lastNs, 0, sortedNs, 0, count);
      Arrays.sort(sortedNs, 0, count);
      // The median speaks for the timer. The worst may be a stall, which no spin would have helped.
      long medianNs = sortedNs[(count - 1) / 2];
      long worstNs = sortedNs[count - 1];
      long neededNs = Math.min(3 * medianNs, worstNs + worstNs / 4);
      spinNs = Math.max(LEAST_SPIN_NS, Math.min(neededNs, MOST_SPIN_NS));
    }
  }

  protected Clock() {}

  public long nowNs() {
    return System.nanoTime();
  }

  /** Like {@link LockSupport#park}, it may return early. */
  public void park() {
    LockSupport.park();
  }

  public void park(long durationNs) {
    LockSupport.parkNanos(durationNs);
  }

  public void unpark(Thread thread) {
    LockSupport.unpark(thread);
  }

  /** Parks once, and learns how late this host wakes a sleeper. It may return early. */
  void parkTimed(long wakeNs) {
    park(wakeNs - nowNs());
    long lateNs = nowNs() - wakeNs;
    if (lateNs >= 0) {
      lateness.add(lateNs);
    }
  }

  /** Leaves the core to others, and so returns a little late. */
  public void sleepUntil(long deadlineNs) {
    for (long leftNs = deadlineNs - nowNs(); leftNs > 0; leftNs = deadlineNs - nowNs()) {
      park(leftNs);
    }
  }

  /** Returns on time, by spinning at the end. */
  public void waitPreciselyUntil(long deadlineNs) {
    while (deadlineNs - nowNs() > 0) {
      stepToward(deadlineNs);
    }
  }

  /** Parks until near the deadline or until unparked; once near it, spins for a moment. */
  public void stepToward(long deadlineNs) {
    step(deadlineNs, lateness.spinNs);
  }

  /**
   * For a timer that may serve several streams, whose full spins would use up a core. They then
   * make up only for what this host is later than a punctual one, as far as their share allows.
   */
  public void stepToward(long deadlineNs, int streams) {
    if (streams <= 1) {
      stepToward(deadlineNs);
    } else {
      step(deadlineNs, Math.min(lateness.spinNs - LEAST_SPIN_NS, SHARED_SPIN_NS / streams));
    }
  }

  private void step(long deadlineNs, long spinNs) {
    if (deadlineNs - nowNs() > spinNs) {
      parkTimed(deadlineNs - spinNs);
    } else {
      Thread.onSpinWait();
    }
  }

  /** Starts a daemon thread. If the task throws, the process fails. */
  public Thread start(String name, Task task) {
    Thread thread =
        new Thread(
            () -> {
              try {
                task.run();
              } catch (Exception e) {
                throw new CompletionException(e);
              }
            },
            name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  public void join(Thread thread) throws InterruptedIOException {
    try {
      thread.join();
    } catch (InterruptedException e) {
      throw new InterruptedIOException("stopped while waiting for " + thread.getName());
    }
  }
}
