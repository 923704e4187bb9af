package curvecall.netem;

import java.nio.LongBuffer;
import java.util.ArrayDeque;

/** When a recording lets each packet of one flow through. Times are the recording's own. */
interface Schedule {
  long LOST = -1;
  long QUEUE_FULL = -2;

  /** Or one of the two constants. {@code nowNs} never decreases. */
  long departureNs(int length, long nowNs);

  /** How many of the first {@code count} times are at or before {@code atNs}. */
  private static int countUntil(LongBuffer times, int count, long atNs) {
    int low = 0;
    for (int high = count; low < high; ) {
      int middle = (low + high) >>> 1;
      if (times.get(middle) <= atNs) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** Mahimahi's link. A packet may use several chances, and several packets one. */
  final class Chances implements Schedule {
    private static final int CHANCE_BYTES = 1504;

    private final LongBuffer times;
    private final long periodNs;
    private final int headerBytes;
    private final int limit;
    private final ArrayDeque<Long> queued = new ArrayDeque<>();
    private long bytesUsed; // of all chances since the recording's start, with those that lapsed

    Chances(LongBuffer times, long periodNs, int headerBytes, int limit) {
      this.times = times;
      this.periodNs = periodNs;
      this.headerBytes = headerBytes;
      this.limit = limit;
    }

    @Override
    public long departureNs(int length, long nowNs) {
      while (!queued.isEmpty() && queued.peek() <= nowNs) {
        queued.remove();
      }
      if (queued.size() >= limit) {
        return QUEUE_FULL;
      }
      int count = times.limit();
      long past = nowNs / periodNs * count + countUntil(times, count, nowNs % periodNs);
      bytesUsed = Math.max(bytesUsed, past * CHANCE_BYTES) + length + headerBytes;
      long last = (bytesUsed - 1) / CHANCE_BYTES;
      long departureNs = last / count * periodNs + times.get((int) (last % count));
      queued.add(departureNs);
      return departureNs;
    }
  }

  /** Each sample holds until the next, and no packet overtakes another. */
  final class Delays implements Schedule {
    private final LongBuffer timesThenDelays;
    private final long periodNs;
    private long lastNs;

    Delays(LongBuffer timesThenDelays, long periodNs) {
      this.timesThenDelays = timesThenDelays;
      this.periodNs = periodNs;
    }

    @Override
    public long departureNs(int length, long nowNs) {
      int count = timesThenDelays.limit() / 2;
      int sample = Math.max(countUntil(timesThenDelays, count, nowNs % periodNs) - 1, 0);
      long delayNs = timesThenDelays.get(count + sample);
      if (delayNs < 0) {
        return LOST;
      }
      lastNs = Math.max(lastNs, nowNs + delayNs);
      return lastNs;
    }
  }
}
