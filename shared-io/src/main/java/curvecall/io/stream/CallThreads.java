package curvecall.io.stream;

import curvecall.io.system.Clock;
import curvecall.io.system.DiskWriter;
import curvecall.io.system.SharedWorkers;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The threads that the calls of a process share: at most one of each kind for each core. */
public final class CallThreads {
  final SharedWorkers<SendLoop> senders;
  final SharedWorkers<ReceiveLoop> receivers;
  private final SharedWorkers<DiskWriter.Loop> disks;
  private final Clock clock;
  private final Pacing pacing;
  private final int cores;
  private final Map<Object, CallThreads> byOffer = new ConcurrentHashMap<>();

  public CallThreads(Clock clock) {
    this(clock, SharedWorkers.CORES);
  }

  CallThreads(Clock clock, int cores) {
    this(
        new Pacing(clock),
        new SharedWorkers<>(Math.max(1, cores / 2), () -> new DiskWriter.Loop(clock)),
        cores);
  }

  private CallThreads(Pacing pacing, SharedWorkers<DiskWriter.Loop> disks, int cores) {
    this.pacing = pacing;
    this.disks = disks;
    this.cores = cores;
    clock = pacing.clock;
    senders = new SharedWorkers<>(cores, () -> new SendLoop(pacing));
    receivers = new SharedWorkers<>(cores, () -> new ReceiveLoop(clock));
  }

  /** Only like calls share timed threads, so that audio never waits for another call's frame. */
  public CallThreads forCallsOf(Object offer) {
    return byOffer.computeIfAbsent(offer, unused -> new CallThreads(pacing, disks, cores));
  }

  /** One sending and one receiving thread, for a party whose streams share their keys. */
  public CallThreads forOneParty() {
    return new CallThreads(pacing, disks, 1);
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
