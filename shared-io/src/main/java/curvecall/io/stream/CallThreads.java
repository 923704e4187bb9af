package curvecall.io.stream;

import curvecall.io.system.Clock;
import curvecall.io.system.DiskWriter;
import curvecall.io.system.SharedWorkers;

/** The threads that all the calls of a process share: at most one of each kind for each core. */
public final class CallThreads {
  final SharedWorkers<SendLoop> senders;
  final SharedWorkers<ReceiveLoop> receivers;
  private final SharedWorkers<DiskWriter.Loop> disks;
  private final Clock clock;
  private final Pacing pacing;

  public CallThreads(Clock clock) {
    this(clock, SharedWorkers.CORES);
  }

  CallThreads(Clock clock, int cores) {
    this.clock = clock;
    pacing = new Pacing(clock);
    senders = new SharedWorkers<>(cores, () -> new SendLoop(pacing));
    receivers = new SharedWorkers<>(cores, () -> new ReceiveLoop(clock));
    disks = new SharedWorkers<>(Math.max(1, cores / 2), () -> new DiskWriter.Loop(clock));
  }

  public Clock clock() {
    return clock;
  }

  public Pacing pacing() {
    return pacing;
  }

  public DiskWriter newDiskWriter() {
    return new DiskWriter(disks);
  }
}
