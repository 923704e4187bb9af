package curvecall.io.system;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The latest times in which something stood still. It keeps only those of 2 ms or more. */
public final class Pauses {
  private static final long SHORTEST_NS = 2_000_000;
  private static final int MOST_KEPT = 1 << 13;

  private final Deque<Pause> kept = new ArrayDeque<>();

  public record Pause(long startNs, long endNs) {
    public long lengthNs() {
      return endNs - startNs;
    }
  }

  /** Takes pauses in the order of their ends. One that overlaps the last is joined to it. */
  public synchronized void add(long startNs, long endNs) {
    if (endNs - startNs < SHORTEST_NS) {
      return;
    }
    if (!kept.isEmpty() && startNs - kept.getLast().endNs() < 0) {
      startNs = Math.min(startNs, kept.removeLast().startNs());
    } else if (kept.size() == MOST_KEPT) {
      kept.removeFirst();
    }
    kept.addLast(new Pause(startNs, endNs));
  }

  public synchronized List<Pause> all() {
    return List.copyOf(kept);
  }
}
