package curvecall.client;

import curvecall.io.system.Address;
import java.nio.file.Path;
import java.util.List;

/**
 * One call for each folder, which several may share. They start one by one over the ramp, and then
 * run together, unless they go {@code inTurn}. Their parties dial the servers in rotation. If
 * {@code held}, they ask for their media only after a {@link Play}. If {@code tolerant}, the first
 * folder gets a record of the parties that failed. Otherwise a failure ends the process.
 */
public record CallsOrder(
    List<Address> servers,
    CallTerms terms,
    List<Path> folders,
    long rampMs,
    boolean inTurn,
    boolean held,
    boolean tolerant) {
  /** Opened packets are passed on to each of the addresses. */
  record Play(List<Address> forwardTo) {}
}
