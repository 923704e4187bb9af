package curvecall.client;

import curvecall.crypto.protection.Protection;
import curvecall.io.stream.CallThreads;
import curvecall.io.system.Clock;
import curvecall.io.system.ControlPipe;
import curvecall.rtp.control.Topology;

/** What all the calls of one order share. */
public record ClientContext(
    ClientOrder settings, CallTerms terms, CallThreads threads, ControlPipe pipe) {
  Clock clock() {
    return threads.clock();
  }

  Protection protection() {
    return settings.protection();
  }

  Topology topology() {
    return terms.topology();
  }

  long patienceNs() {
    return terms.patienceMs() * 1_000_000;
  }
}
