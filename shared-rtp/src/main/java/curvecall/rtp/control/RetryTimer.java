package curvecall.rtp.control;

/** When a handshake first sends a datagram again: the rule of libwebrtc's DtlsTransport. */
final class RetryTimer {
  private static final int LEAST_MS = 50;
  private static final int MOST_MS = 3000;

  private RetryTimer() {}

  static int firstMs(int roundTripMs) {
    return Math.max(LEAST_MS, Math.min(2 * roundTripMs, MOST_MS));
  }
}
