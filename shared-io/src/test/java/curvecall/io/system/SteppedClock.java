package curvecall.io.system;

import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.concurrent.Semaphore;

/**
 * Runs threads one at a time in simulated time, which jumps to the next deadline whenever all of
 * them wait. So computing takes no time, nothing sleeps, and a busy machine changes no result.
 */
public final class SteppedClock extends Clock {
  private static final long NEVER = Long.MAX_VALUE;
  private static final long LIMIT_NS = 600_000_000_000L;

  private final Map<Thread, Waiter> waiters = new LinkedHashMap<>();
  private final PriorityQueue<Timer> timers =
      new PriorityQueue<>(Comparator.comparingLong(Timer::atNs).thenComparingLong(Timer::order));
  private final Semaphore yielded = new Semaphore(0);
  private long nowNs;
  private long timersSet;
  private Throwable failure;

  private record Timer(long atNs, long order, Runnable action) {}

  private static final class Waiter {
    final Semaphore turn = new Semaphore(0);
    long wakeNs;
    boolean permit;
    Thread joiner;
  }

  /** Runs the task until it and all other threads have ended. Fails if one throws or hangs. */
  public void run(Task task) {
    start("test", task);
    while (!waiters.isEmpty() && failure == null) {
      Waiter next = Collections.min(waiters.values(), Comparator.comparingLong(w -> w.wakeNs));
      if (!timers.isEmpty() && timers.peek().atNs() <= next.wakeNs) {
        nowNs = Math.max(nowNs, timers.peek().atNs());
        timers.remove().action().run();
      } else if (next.wakeNs > LIMIT_NS) {
        throw new AssertionError("these threads never end: " + waiters.keySet());
      } else {
        nowNs = Math.max(nowNs, next.wakeNs);
        next.turn.release();
        yielded.acquireUninterruptibly();
      }
    }
    if (failure != null) {
      throw new AssertionError(failure);
    }
  }

  /** Like an event loop's listener, the action must not wait. */
  public void at(long atNs, Runnable action) {
    timers.add(new Timer(atNs, timersSet++, action));
  }

  @Override
  public long nowNs() {
    return nowNs;
  }

  @Override
  public void park() {
    parkUntil(NEVER);
  }

  @Override
  public void park(long durationNs) {
    parkUntil(nowNs + durationNs);
  }

  @Override
  public void stepToward(long deadlineNs) {
    parkUntil(deadlineNs);
  }

  private void parkUntil(long wakeNs) {
    Waiter waiter = waiters.get(Thread.currentThread());
    if (!waiter.permit) {
      waiter.wakeNs = wakeNs;
      yielded.release();
      waiter.turn.acquireUninterruptibly();
    }
    waiter.permit = false;
  }

  @Override
  public void unpark(Thread thread) {
    Waiter waiter = waiters.get(thread);
    if (waiter != null) {
      waiter.permit = true;
      waiter.wakeNs = nowNs;
    }
  }

  @Override
  public Thread start(String name, Task task) {
    Waiter waiter = new Waiter();
    Thread thread =
        super.start(
            name,
            () -> {
              waiter.turn.acquireUninterruptibly();
              try {
                task.run();
              } catch (Exception | Error e) {
                failure = e;
              }
              waiters.remove(Thread.currentThread());
              unpark(waiter.joiner);
              yielded.release();
            });
    waiters.put(thread, waiter);
    return thread;
  }

  @Override
  public void join(Thread thread) {
    while (waiters.containsKey(thread)) {
      waiters.get(thread).joiner = Thread.currentThread();
      park();
    }
  }
}
