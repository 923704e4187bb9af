package curvecall.netem;

import curvecall.io.system.Clock;
import curvecall.io.system.Pauses;
import curvecall.io.system.UdpSocket;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Comparator;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;

/** Holds datagrams, and sends each at its time from a thread of its own. */
final class DelayQueue implements AutoCloseable {
  private static final Clock CLOCK = Clock.SYSTEM;

  private final PriorityBlockingQueue<Entry> waiting =
      new PriorityBlockingQueue<>(
          1024, Comparator.comparingLong(Entry::dueNs).thenComparingLong(Entry::order));
  private final AtomicLong accepted = new AtomicLong();

  private final int links;
  private final Thread thread;
  private volatile boolean closed;

  /** The times in which media was overdue. */
  final Pauses lateness = new Pauses();

  volatile long mostLateNs; // the longest that a media packet left after its time
  volatile long lastMediaNs; // when the last one left
  volatile long refused; // datagrams that this host's system would not send

  private record Entry(
      long dueNs,
      long order,
      boolean isMedia,
      ByteBuf datagram,
      UdpSocket from,
      InetSocketAddress to) {}

  DelayQueue(int links) {
    this.links = links;
    thread = CLOCK.start("delay queue", this::run);
  }

  void schedule(
      long dueNs, boolean isMedia, ByteBuf datagram, UdpSocket from, InetSocketAddress to) {
    // Off the heap, so that a long queue does not lengthen the collector's pauses.
    ByteBuf copy = datagram.alloc().directBuffer(datagram.readableBytes());
    copy.writeBytes(datagram, datagram.readerIndex(), datagram.readableBytes());
    long order = accepted.getAndIncrement();
    waiting.add(new Entry(dueNs, order, isMedia, copy, from, to));
    Entry first = waiting.peek();
    if (first != null && first.order() == order) {
      CLOCK.unpark(thread);
    }
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // this thread alone writes the counts
  private void run() {
    while (!closed) {
      Entry first = waiting.peek();
      if (first == null) {
        CLOCK.park();
      } else if (first.dueNs() - CLOCK.nowNs() > 0) {
        // An earlier entry may come meanwhile, so look again after every step.
        CLOCK.stepToward(first.dueNs(), links);
      } else {
        Entry due = waiting.remove();
        if (due.from().trySend(due.datagram(), due.to()) != null) {
          refused++;
        }
        if (due.isMedia()) {
          lastMediaNs = CLOCK.nowNs();
          mostLateNs = Math.max(mostLateNs, lastMediaNs - due.dueNs());
          lateness.add(due.dueNs(), lastMediaNs);
        }
        due.datagram().release();
      }
    }
  }

  @Override
  public void close() throws IOException {
    closed = true;
    CLOCK.unpark(thread);
    CLOCK.join(thread);
    waiting.forEach(entry -> entry.datagram().release());
    waiting.clear();
  }
}
