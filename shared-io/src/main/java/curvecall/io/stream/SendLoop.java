package curvecall.io.stream;

import curvecall.io.media.Burst;
import curvecall.io.media.MediaSource.Bursts;
import curvecall.io.system.Clock;
import curvecall.io.system.UdpSocket;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;

/** A thread that sends the bursts of any number of prepared streams, each when it is due. */
final class SendLoop implements Closeable {
  private final Pacing pacing;
  private final Clock clock;
  private final Batcher batcher;
  private final ByteBuf datagram = Unpooled.directBuffer(UdpSocket.MAX_DATAGRAM_BYTES);
  private final Queue<Playing> starting = new ConcurrentLinkedQueue<>();
  private final Queue<Playing> byDueTime = new PriorityQueue<>();
  private final List<Playing> justSent = new ArrayList<>();
  private final Thread thread;
  private volatile boolean closed;

  /** One medium, which goes out as one stream or as a copy for each listener. */
  private final class Playing implements Comparable<Playing> {
    final Thread owner = Thread.currentThread();
    final List<SendStream> streams;
    final Bursts bursts;
    final BooleanSupplier wanted;
    final long startNs;
    Burst burst;
    long dueNs;
    long precomputeNs;
    volatile boolean ended;

    Playing(List<SendStream> streams, Bursts bursts, BooleanSupplier wanted, long startNs) {
      this.streams = streams;
      this.bursts = bursts;
      this.wanted = wanted;
      this.startNs = startNs;
    }

    /** Reads a burst as soon as the one before it has gone, and so ahead of its due time. */
    void scheduleNext() {
      try {
        burst = bursts.next();
      } catch (IOException | RuntimeException e) {
        streams.get(0).fail(e);
      }
      if (burst == null || hasFailed() || !wanted.getAsBoolean()) {
        ended = true;
        clock.unpark(owner);
      } else {
        dueNs = startNs + burst.dueNs();
        precomputeNs = streams.get(0).whenToPrecompute(dueNs);
        byDueTime.add(this);
      }
    }

    private boolean hasFailed() {
      for (int i = 0; i < streams.size(); i++) {
        if (streams.get(i).hasFailed()) {
          return true;
        }
      }
      return false;
    }

    @Override
    public int compareTo(Playing other) {
      return Long.signum(dueNs - other.dueNs);
    }
  }

  SendLoop(Pacing pacing) {
    this.pacing = pacing;
    this.clock = pacing.clock;
    this.batcher = new Batcher(clock);
    this.thread = clock.start("send", this::run);
  }

  /** Waits until the stream ends, fails or is no longer wanted. Returns whether it ended. */
  boolean play(List<SendStream> streams, Bursts bursts, BooleanSupplier wanted, long startNs) {
    Playing playing = new Playing(streams, bursts, wanted, startNs);
    starting.add(playing);
    clock.unpark(thread);
    while (!playing.ended) {
      clock.park();
    }
    return playing.burst == null;
  }

  private void run() {
    while (!closed) {
      for (Playing added = starting.poll(); added != null; added = starting.poll()) {
        added.scheduleNext();
      }
      Playing first = byDueTime.peek();
      long nowNs = clock.nowNs();
      if (first == null) {
        clock.park();
      } else if (nowNs - first.dueNs >= 0) {
        sendAllDueBy(nowNs);
      } else if (nowNs - first.precomputeNs >= 0) {
        for (SendStream stream : first.streams) {
          stream.precomputeNow(first.burst.packets().size(), first.dueNs);
        }
        first.precomputeNs = first.dueNs;
      } else {
        pacing.stepToward(first.precomputeNs);
      }
    }
  }

  private void sendAllDueBy(long nowNs) {
    while (!byDueTime.isEmpty() && nowNs - byDueTime.peek().dueNs >= 0) {
      Playing due = byDueTime.remove();
      for (int i = 0; i < due.streams.size(); i++) {
        due.streams.get(i).add(batcher, datagram, due.burst.packets(), due.dueNs);
      }
      justSent.add(due);
    }
    batcher.flush();
    for (int i = 0; i < justSent.size(); i++) {
      justSent.get(i).scheduleNext();
    }
    justSent.clear();
  }

  @Override
  public void close() throws IOException {
    closed = true;
    clock.unpark(thread);
    clock.join(thread);
  }
}
