package curvecall.io.stream;

import curvecall.io.stream.Demultiplexer.Arrival;
import curvecall.io.system.BoundedQueue;
import curvecall.io.system.Clock;
import java.util.concurrent.atomic.AtomicLong;

/** The datagrams of one stream that wait to be opened. */
public final class Inbox {
  /** A quarter of the heap. A receiver this far behind is saturated anyway. */
  private static final long MAX_QUEUED_BYTES = 16 << 20;

  private static final long OBJECT_BYTES = 64;

  final BoundedQueue<Arrival> arrivals;
  private final AtomicLong overflowed = new AtomicLong();
  private Runnable onArrival;
  private int unannounced;

  public Inbox(Clock clock) {
    arrivals = new BoundedQueue<>(clock, MAX_QUEUED_BYTES, a -> a.datagram().length + OBJECT_BYTES);
  }

  /** Never waits, so an event loop may call it. */
  public void add(Arrival arrival) {
    if (arrivals.offer(arrival)) {
      announce();
    } else {
      overflowed.incrementAndGet();
    }
  }

  /** The listener runs once for each datagram that is queued, the earlier ones included. */
  synchronized void announceTo(Runnable listener) {
    for (onArrival = listener; unannounced > 0; unannounced--) {
      listener.run();
    }
  }

  private synchronized void announce() {
    if (onArrival == null) {
      unannounced++;
    } else {
      onArrival.run();
    }
  }

  public long overflowed() {
    return overflowed.get();
  }
}
