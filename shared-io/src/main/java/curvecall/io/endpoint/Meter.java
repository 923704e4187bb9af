package curvecall.io.endpoint;

import curvecall.crypto.protection.Protection;
import curvecall.io.system.Health;

/** Counts what a process spends on a call. All the call's endpoints in that process share one. */
public final class Meter {
  private final int warmupPackets;
  private Health atStart;

  public Meter(Options options, Protection protection) {
    warmupPackets = options.warmup() ? protection.warmupPackets() : 0;
  }

  /** The first endpoint whose media begins starts it. Returns the process's health then. */
  public synchronized Health start() {
    atStart = atStart == null ? Health.sample(warmupPackets) : atStart;
    return atStart;
  }

  public synchronized boolean hasStarted() {
    return atStart != null;
  }
}
