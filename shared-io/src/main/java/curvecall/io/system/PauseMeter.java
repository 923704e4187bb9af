package curvecall.io.system;

import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Finds the times when this whole process stood still, from how late a sleeping thread wakes. A
 * datagram that waits in a socket meanwhile gets a late arrival time, with no sign of why.
 */
public final class PauseMeter {
  /** A pause can be underestimated by this much. It is prime, so as not to follow the packets. */
  private static final long PERIOD_NS = 11_000_000;

  private static final long SHORTEST_NS = 2_000_000;
  private static final int MOST_KEPT = 1 << 16;

  /** A datagram that waited through a pause is read within this time of its end. */
  private static final long WAKING_NS = 2 * PERIOD_NS;

  private static final Deque<Pause> PAUSES = new ArrayDeque<>();

  private record Pause(long endNs, long lengthNs) {}

  static {
    Clock.SYSTEM.start("pause meter", PauseMeter::watch);
  }

  private PauseMeter() {}

  /** The longest pause that can have delayed a packet then. The first call starts the meter. */
  public static synchronized long longestNs(long fromNs, long toNs) {
    return PAUSES.stream()
        .filter(pause -> pause.endNs() + WAKING_NS - fromNs > 0)
        .filter(pause -> pause.endNs() - pause.lengthNs() - toNs < 0)
        .mapToLong(Pause::lengthNs)
        .max()
        .orElse(0);
  }

  private static void watch() {
    for (long wokeNs = Clock.SYSTEM.nowNs(); ; ) {
      long dueNs = wokeNs + PERIOD_NS;
      Clock.SYSTEM.park(PERIOD_NS);
      wokeNs = Clock.SYSTEM.nowNs();
      if (wokeNs - dueNs >= SHORTEST_NS) {
        add(new Pause(wokeNs, wokeNs - dueNs));
      }
    }
  }

  private static synchronized void add(Pause pause) {
    if (PAUSES.size() == MOST_KEPT) {
      PAUSES.removeFirst();
    }
    PAUSES.addLast(pause);
  }
}
