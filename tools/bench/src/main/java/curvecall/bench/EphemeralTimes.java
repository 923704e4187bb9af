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
    List<EphemeralTimes> both =
        EphemeralCurves.NAMES.stream()
            .map(name -> new EphemeralTimes(name, new ArrayList<>(), new ArrayList<>()))
            .toList();
    for (int index = from; index < to; index++) {
      for (EphemeralTimes times : both) {
        times.add(index);
      }
    }
    return both;
  }

  private void add(int index) {
    byte[] seed = ByteBuffer.allocate(SEED_BYTES).putInt(SEED_BYTES - Integer.BYTES, index).array();
    boolean plainFirst = index % 2 == 0;
    Derived first = time(seed, plainFirst);
    Derived second = time(seed, !plainFirst);
    if (!first.equals(second)) {
      throw new IllegalStateException("the searches disagree on seed " + index);
    }
  }

  private Derived time(byte[] seed, boolean plain) {
    boolean twistSecure = curve.equals(EphemeralCurves.TWIST_SECURE_NAME);
    long startNs = System.nanoTime();
    Derived derived =
        EphemeralCurves.derive(
            seed, twistSecure, plain ? PlainSearch::first : EphemeralCurves::sieve);
    (plain ? plainMs : sieveMs).add((System.nanoTime() - startNs) / 1e6);
    return derived;
  }
}
