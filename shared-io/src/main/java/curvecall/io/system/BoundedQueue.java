package curvecall.io.system;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToLongFunction;

/** Hands items from one thread to another. Adding never waits, so a timed thread may do it. */
public final class BoundedQueue<T> {
  private final Clock clock;
  private final long capacity;
  private final ToLongFunction<T> sizeOf;
  private final Queue<T> items = new ConcurrentLinkedQueue<>();
  private final AtomicLong size = new AtomicLong();
  private volatile Thread taker;
  private volatile boolean closed;

  public BoundedQueue(Clock clock, long capacity, ToLongFunction<T> sizeOf) {
    this.clock = clock;
    this.capacity = capacity;
    this.sizeOf = sizeOf;
  }

  /** Returns false, and drops the item, if the queue is full. */
  public boolean offer(T item) {
    if (size.get() >= capacity) {
      return false;
    }
    size.addAndGet(sizeOf.applyAsLong(item));
    items.add(item);
    clock.unpark(taker);
    return true;
  }

  /** Says that no more items will come. Those that are queued can still be taken. */
  public void close() {
    closed = true;
    clock.unpark(taker);
  }

  public boolean isEmpty() {
    return items.isEmpty();
  }

  public boolean ended() {
    return closed && isEmpty();
  }

  /** Waits for the next item. Returns null once the queue has ended. */
  public T take() {
    taker = Thread.currentThread();
    while (isEmpty() && !closed) {
      clock.park();
    }
    return remove();
  }

  /** Like {@link #take}, but also returns null at the deadline. */
  public T poll(long deadlineNs) {
    taker = Thread.currentThread();
    while (isEmpty() && !closed && deadlineNs - clock.nowNs() > 0) {
      clock.park(deadlineNs - clock.nowNs());
    }
    return remove();
  }

  /** Does not wait, and so may return null. */
  public T remove() {
    taker = null;
    T item = items.poll();
    if (item != null) {
      size.addAndGet(-sizeOf.applyAsLong(item));
    }
    return item;
  }
}
