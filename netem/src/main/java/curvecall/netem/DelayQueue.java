package curvecall.netem;

import curvecall.io.system.Clock;
import curvecall.io.system.PauseMeter;
import curvecall.io.system.Pauses;
import curvecall.io.system.Pauses.Pause;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;

/** Holds datagrams, and sends each at its time from a thread of its own. */
public final class DelayQueue implements AutoCloseable {
  private static final Clock CLOCK = Clock.SYSTEM;

  private final PriorityBlockingQueue<Entry> waiting =
      new PriorityBlockingQueue<>(
          1024, Comparator.comparingLong(Entry::dueNs).thenComparingLong(Entry::order));
  private final AtomicLong accepted = new AtomicLong();

  private final int links;
  private final Thread thread;
  private volatile boolean closed;

  /** The times in which media was overdue. */
  private final Pauses lateness = new Pauses();

  private volatile long mostLateNs; // the longest that a media packet left after its time
  private volatile long lastMediaNs; // when the last one left
  public volatile long refused; // datagrams that this host's system would not send

  /** Where a datagram goes when it is due. */
  public interface Outlet {
    /** False if this host's system refused it. */
    boolean send(ByteBuf datagram);
  }

  private record Entry(long dueNs, long order, boolean isMedia, ByteBuf datagram, Outlet outlet) {}

  public DelayQueue(int links) {
    this.links = links;
    thread = CLOCK.start("delay queue", this::run);
  }

  public void schedule(long dueNs, boolean isMedia, ByteBuf datagram, Outlet outlet) {
    // Off the heap, so that a long queue does not lengthen the collector's pauses.
    ByteBuf copy = datagram.alloc().directBuffer(datagram.readableBytes());
    copy.writeBytes(datagram, datagram.readerIndex(), datagram.readableBytes());
    long order = accepted.getAndIncrement();
    waiting.add(new Entry(dueNs, order, isMedia, copy, outlet));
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
        if (!due.outlet().send(due.datagram())) {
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

  public record Stalls(double longestMs, List<Pause> all) {}

  /** Once it is closed. {@code firstMediaNs} is null if no media came. */
  public Stalls stalls(Long firstMediaNs) {
    // A pause makes arrival times late too, and then the datagrams seem to leave on time.
    List<Pause> all = new ArrayList<>();
    if (firstMediaNs != null) {
      all.addAll(PauseMeter.between(firstMediaNs, lastMediaNs));
    }
    long pauseNs = all.stream().mapToLong(Pause::lengthNs).max().orElse(0);
    all.addAll(lateness.all());
    return new Stalls(Math.max(pauseNs, mostLateNs) / 1e6, all);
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
