package curvecall.io.stream;

import curvecall.io.media.MediaSource;
import curvecall.io.system.SharedWorkers;
import curvecall.rtp.payload.MediaPacket;
import java.io.IOException;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * Plays one source into several streams in turn, which must share their threads. The start is put
 * off by {@code lag} of a packet's or a frame's time.
 */
public record Speaker(List<SendStream> copies, double lag) implements MediaSource.Output {
  /** A stream starts this long after it is asked for, when the control traffic has passed. */
  private static final long LEAD_NS = 100_000_000;

  @Override
  public boolean sendOnSchedule(MediaSource.Bursts bursts, BooleanSupplier wanted)
      throws IOException {
    SendStream first = copies.get(0);
    Pacing pacing = first.threads.pacing();
    long unitNs = first.stream.format().unitNs();
    long startNs = pacing.begin(pacing.clock.nowNs() + LEAD_NS + (long) (lag * unitNs), unitNs);
    try {
      return sendFrom(startNs, bursts, wanted);
    } finally {
      pacing.end();
    }
  }

  boolean sendFrom(long startNs, MediaSource.Bursts bursts, BooleanSupplier wanted)
      throws IOException {
    SharedWorkers<SendLoop> loops = copies.get(0).threads.senders;
    SendLoop loop = loops.take();
    boolean whole = loop.play(copies, bursts, wanted, startNs);
    loops.release(loop);
    for (SendStream copy : copies) {
      copy.throwAnyFailure();
    }
    return whole;
  }

  @Override
  public void precompute(int packets, long dueNs) {
    copies.forEach(copy -> copy.precompute(packets, dueNs));
  }

  @Override
  public void send(List<MediaPacket> burst, long dueNs) throws IOException {
    for (SendStream copy : copies) {
      copy.send(burst, dueNs);
    }
  }
}
