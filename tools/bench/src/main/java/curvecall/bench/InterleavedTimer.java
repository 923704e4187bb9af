package curvecall.bench;

import curvecall.bench.workload.Workload;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Times workloads in short turns, shuffled each round, so that the host's noise affects all alike.
 * JMH runs each case for seconds at a time, and the host's speed can change between them.
 */
final class InterleavedTimer {
  private static final long WARMUP_TURN_NS = 2_000_000;
  private static final long LEAST_BATCH_NS = 100_000;
  private static final long JIT_CHECK_MS = 400;
  private static final int MOST_JIT_CHECKS = 5;

  private InterleavedTimer() {}

  /** For each workload, the microseconds that one run took in each round. */
  static double[][] run(List<Workload> workloads, int warmupMs, int rounds, int turnMs)
      throws Exception {
    double[][] timesUs = new double[workloads.size()][rounds];
    List<Timed> all = new ArrayList<>();
    for (Workload workload : workloads) {
      all.add(new Timed(workload, timesUs[all.size()]));
    }
    warmUp(all, warmupMs);
    awaitQuietJit(all);
    for (int round = 0; round < rounds; round++) {
      Collections.shuffle(all);
      for (Timed each : all) {
        each.timesUs[round] = each.turn(turnMs * 1_000_000L);
      }
    }
    return timesUs;
  }

  /** Each gets the same time, so that a slow one does not use up the warm-up of the others. */
  private static void warmUp(List<Timed> all, int warmupMs) throws Exception {
    for (long goalNs = 0; goalNs < warmupMs * 1_000_000L; ) {
      goalNs += WARMUP_TURN_NS;
      for (Timed each : all) {
        if (each.spentNs < goalNs) {
          each.turn(WARMUP_TURN_NS);
        }
      }
    }
  }

  /** Uncompiled code would bias every JVM the same way, which no confidence interval would show. */
  private static void awaitQuietJit(List<Timed> all) throws Exception {
    CompilationMXBean jit = ManagementFactory.getCompilationMXBean();
    for (int check = 0; check < MOST_JIT_CHECKS; check++) {
      long compiledMs = jit.getTotalCompilationTime();
      long endNs = System.nanoTime() + JIT_CHECK_MS * 1_000_000;
      while (System.nanoTime() - endNs < 0) {
        for (Timed each : all) {
          each.turn(WARMUP_TURN_NS);
        }
      }
      if (jit.getTotalCompilationTime() - compiledMs < JIT_CHECK_MS / 10) {
        return;
      }
    }
  }

  private static final class Timed {
    final Workload workload;
    final double[] timesUs;
    long spentNs;

    /** Keeps the results alive, so that the JIT cannot drop the work. */
    final Object[] results = new Object[Workload.INPUTS];

    int input;
    int batch = 1;

    Timed(Workload workload, double[] timesUs) {
      this.workload = workload;
      this.timesUs = timesUs;
    }

    /** Reads the clock only between batches, as it costs a good part of a point addition. */
    double turn(long lengthNs) throws Exception {
      long startNs = System.nanoTime();
      long runs = 0;
      long elapsedNs;
      do {
        for (int i = 0; i < batch; i++) {
          input = (input + 1) % results.length;
          results[input] = workload.run(input);
        }
        runs += batch;
        elapsedNs = System.nanoTime() - startNs;
      } while (elapsedNs < lengthNs);
      batch = (int) Math.max(1, LEAST_BATCH_NS * runs / elapsedNs);
      spentNs += elapsedNs;
      return elapsedNs / 1e3 / runs;
    }
  }
}
