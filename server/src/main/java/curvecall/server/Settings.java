package curvecall.server;

import curvecall.crypto.protection.Protection;
import curvecall.io.Address;
import curvecall.rtp.payload.MediaFormat;
import java.nio.file.Path;
import java.util.List;

/**
 * What the runner asks of the server. Each call is logged in a folder of its own, under {@code
 * folder}. It takes {@code maxCalls} at once, and {@code totalCalls} in all unless that is null.
 */
record Settings(
    Address listen,
    byte[] callKey,
    List<Protection> protections,
    List<Media> media,
    boolean precompute,
    boolean warmup,
    int mtu,
    int maxCalls,
    Integer totalCalls,
    long patienceMs,
    Path folder) {

  /**
   * A prepared file: raw samples in the wire's encoding, Opus packets that each follow their
   * length, or JPEG frames that RFC 2435 can carry. If there is a {@code capture} command, that
   * gives a call's media, and the file serves only the warm-up.
   */
  record Media(String name, Path file, MediaFormat format, List<String> capture) {}
}
