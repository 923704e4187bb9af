package curvecall.io.system;

import java.io.Closeable;
import java.io.IOException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Lets many calls share a few threads, each of which then finds several packets at one waking. A
 * worker starts with its first user, and is closed when its last user leaves.
 */
public final class SharedWorkers<W extends Closeable> {
  public static final int CORES = Runtime.getRuntime().availableProcessors();

  private final int most;
  private final Supplier<W> start;
  private final Map<W, Integer> users = new LinkedHashMap<>();

  public SharedWorkers(int most, Supplier<W> start) {
    this.most = most;
    this.start = start;
  }

  /** A new worker if there may be one more, and otherwise the least used. */
  public synchronized W take() {
    W worker =
        users.size() < most
            ? start.get()
            : Collections.min(users.entrySet(), Map.Entry.comparingByValue()).getKey();
    users.merge(worker, 1, Integer::sum);
    return worker;
  }

  public void release(W worker) throws IOException {
    boolean last;
    synchronized (this) {
      last = users.compute(worker, (unused, count) -> count > 1 ? count - 1 : null) == null;
    }
    if (last) {
      worker.close(); // outside the lock, as it waits for a thread
    }
  }
}
