package curvecall.io.system;

import curvecall.io.system.Pauses.Pause;
import java.util.List;

/**
 * Finds the times when this whole process stood still, from how late a sleeping thread wakes. A
 * datagram that waits in a socket meanwhile gets a late arrival time, with no sign of why.
 */
public final class PauseMeter {
  /** A pause can be underestimated by this much. It is prime, so as not to follow the packets. */
  private static final long PERIOD_NS = 11_000_000;

  /** A datagram that waited through a pause is read within this time of its end. */
  private static final long WAKING_NS = 2 * PERIOD_NS;

  private static final Pauses PAUSES = new Pauses();

  static {
    Clock.SYSTEM.start("pause meter", PauseMeter::watch);
  }

  private PauseMeter() {}

  /** The pauses that can have delayed a packet then. The first call starts the meter. */
  public static List<Pause> between(long fromNs, long toNs) {
    return PAUSES.all().stream()
        .filter(pause -> pause.endNs() + WAKING_NS - fromNs > 0 && pause.startNs() - toNs < 0)
        .toList();
  }

  public static long longestNs(long fromNs, long toNs) {
    return between(fromNs, toNs).stream().mapToLong(Pause::lengthNs).max().orElse(0);
  }

  private static void watch() {
    for (long wokeNs = Clock.SYSTEM.nowNs(); ; ) {
      long dueNs = wokeNs + PERIOD_NS;
      Clock.SYSTEM.parkTimed(dueNs); // so the clock knows its host before the first packet
      wokeNs = Clock.SYSTEM.nowNs();
      PAUSES.add(dueNs, wokeNs);
    }
  }
}
