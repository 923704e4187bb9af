package curvecall.bench;

import curvecall.crypto.curve.ephemeral.EphemeralCurves;
import curvecall.crypto.curve.ephemeral.EphemeralCurves.Derived;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * The time that each search takes to derive the curves of the seeds 0, 1, 2... as 32 bytes. It
 * varies widely between seeds, and JMH cannot report a time for each input.
 */
record EphemeralTimes(String curve, List<Double> plainMs, List<Double> sieveMs) {
  private static final int WARMUP_SEEDS = 20;
  private static final int SEED_BYTES = 32;

  /** The searches take turns to go first, so that changes in the host's speed affect both alike. */
  static List<EphemeralTimes> measure(int seeds) {
    run(-WARMUP_SEEDS, 0);
    return run(0, seeds);
  }

  private static List<EphemeralTimes> run(int from, int to) {
    EphemeralTimes ordinary = empty(false);
    EphemeralTimes twistSecure = empty(true);
    for (int index = from; index < to; index++) {
      ordinary.add(index, false);
      twistSecure.add(index, true);
    }
    return List.of(ordinary, twistSecure);
  }

  private static EphemeralTimes empty(boolean twistSecure) {
    return new EphemeralTimes(
        EphemeralCurves.name(twistSecure), new ArrayList<>(), new ArrayList<>());
  }

  private void add(int index, boolean twistSecure) {
    byte[] seed = ByteBuffer.allocate(SEED_BYTES).putInt(SEED_BYTES - Integer.BYTES, index).array();
    boolean plainFirst = index % 2 == 0;
    Derived first = time(seed, twistSecure, plainFirst);
    Derived second = time(seed, twistSecure, !plainFirst);
    if (!first.equals(second)) {
      throw new IllegalStateException("the searches disagree on seed " + index);
    }
  }

  private Derived time(byte[] seed, boolean twistSecure, boolean plain) {
    long startNs = System.nanoTime();
    Derived derived =
        EphemeralCurves.derive(
            seed, twistSecure, plain ? PlainSearch::first : EphemeralCurves::sieve);
    (plain ? plainMs : sieveMs).add((System.nanoTime() - startNs) / 1e6);
    return derived;
  }
}
