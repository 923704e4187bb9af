package curvecall.crypto.suite;

/** Protects a payload, bound to its RTP header and extended sequence number. */
public interface Sealer {
  byte[] seal(byte[] header, long seq, byte[] payload);

  /**
   * Does one packet's work in advance, unless {@code packets} are prepared already. Returns whether
   * it did.
   */
  default boolean prepareOne(int packets) {
    return false;
  }
}
