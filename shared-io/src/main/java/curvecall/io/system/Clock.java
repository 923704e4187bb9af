package curvecall.io.system;

import java.io.InterruptedIOException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;

/**
 * The monotonic clock behind every logged time. A call's threads also start and wait through it, so
 * that a test's subclass can run them in simulated time.
 */
public class Clock {
  public static final Clock SYSTEM = new Clock();

  /** Parking overshoots by about 0.1 ms, so a punctual wait spins for this long at its end. */
  private static final long SPIN_NS = 300_000;

  public interface Task {
    void run() throws Exception;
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
    long leftNs = deadlineNs - nowNs();
    if (leftNs > SPIN_NS) {
      park(leftNs - SPIN_NS);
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
