package curvecall.netem;

import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.function.LongConsumer;

/** Delays, drops, copies and reorders packets as Linux's netem would. */
final class NetemModel implements LinkModel {
  private final Shape shape;
  private final int limit;
  private final Traffic media;
  private final Traffic control;
  private long packets;
  private long dropped;
  private long queueDropped;

  /** Copies have their own generator, so that a duplicate does not change later packets. */
  private static final class Traffic {
    final FateGenerator originals;
    final FateGenerator copies;
    final PriorityQueue<Long> queued = new PriorityQueue<>();
    long lastDepartureNs = Long.MIN_VALUE;

    Traffic(Shape shape, SplittableRandom random) {
      originals = new FateGenerator(shape, random.split());
      copies = new FateGenerator(shape, random.split());
    }

    int inTheLink(long nowNs) {
      while (!queued.isEmpty() && queued.peek() <= nowNs) {
        queued.remove();
      }
      return queued.size();
    }
  }

  NetemModel(Shape shape, SplittableRandom random) {
    this(shape, shape.limit(), random);
  }

  NetemModel(Shape shape, int limit, SplittableRandom random) {
    this.shape = shape;
    this.limit = limit;
    this.media = new Traffic(shape, random);
    this.control = new Traffic(shape, random);
  }

  @Override
  public void offer(boolean isMedia, int length, long nowNs, LongConsumer deliverAt) {
    Traffic traffic = isMedia ? media : control;
    FateGenerator.Fate original = traffic.originals.next();
    packets++;
    if (original.lost() && !original.duplicated()) {
      dropped++;
      return;
    }
    // In netem a loss cancels a duplication, and a copy runs the risk of loss afresh.
    if (original.duplicated() && !original.lost()) {
      FateGenerator.Fate copy = traffic.copies.nextInStateOf(traffic.originals);
      if (copy.lost()) {
        dropped++;
      } else {
        enqueue(traffic, copy, length, nowNs, deliverAt);
      }
    }
    enqueue(traffic, original, length, nowNs, deliverAt);
  }

  /**
   * Control waits behind media, but media never behind control. This differs from netem: probes
   * come at other moments in each arm, and would make the arms' media meet different queues.
   */
  private void enqueue(
      Traffic traffic, FateGenerator.Fate fate, int length, long nowNs, LongConsumer deliverAt) {
    int ahead = media.inTheLink(nowNs) + (traffic == control ? control.inTheLink(nowNs) : 0);
    // The limit counts packets that are only being delayed too.
    if (ahead >= limit) {
      dropped++;
      queueDropped++;
      return;
    }
    int frameBytes = length + shape.headerBytes();
    long departureNs = nowNs;
    if (!fate.reordered()) {
      departureNs += fate.delayNs();
      if (shape.rateBps() > 0) {
        // With a rate, a packet waits for the one before it: jitter then keeps the order.
        departureNs =
            Math.max(departureNs, Math.max(media.lastDepartureNs, traffic.lastDepartureNs))
                + frameBytes * 8_000_000_000L / shape.rateBps();
        traffic.lastDepartureNs = departureNs;
      }
    }
    traffic.queued.add(departureNs);
    // A flipped bit takes its time on the link, and then fails the receiving kernel's checks.
    if (fate.corruptAt() * frameBytes < shape.uncheckedBytes()) {
      deliverAt.accept(departureNs);
    }
  }

  @Override
  public Counts counts() {
    return new Counts(packets, dropped, queueDropped);
  }
}
