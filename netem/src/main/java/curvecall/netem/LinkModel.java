package curvecall.netem;

import java.io.IOException;
import java.util.SplittableRandom;
import java.util.function.LongConsumer;

/** One direction of a link, without I/O. It decides whether and when each packet arrives. */
public interface LinkModel {
  /** {@code dropped} includes {@code queueDropped}. It leaves out corrupted packets. */
  record Counts(long packets, long dropped, long queueDropped) {
    Counts plus(Counts other) {
      return new Counts(
          packets + other.packets, dropped + other.dropped, queueDropped + other.queueDropped);
    }
  }

  /** Gives {@code deliverAt} the time of each copy that will reach the far end, if any does. */
  void offer(Sorter.Kind kind, int length, long nowNs, LongConsumer deliverAt);

  Counts counts();

  /** Several clients meet a recording at evenly spread places: this one {@code share} of it on. */
  static LinkModel of(Shape shape, Replay replay, double share, SplittableRandom random)
      throws IOException {
    if (replay == null) {
      return new NetemModel(shape, random);
    }
    // A Mahimahi trace brings the link's queue, and so takes over its limit.
    LinkModel then =
        new NetemModel(shape, replay.chances() ? Integer.MAX_VALUE : shape.limit(), random);
    long startNs = replay.startNs() + (long) (share * replay.periodNs());
    return new RecordedModel(replay.open(shape.limit()), startNs, then);
  }
}
