package curvecall.crypto.suite;

/** Protects a payload, bound to its RTP header and extended sequence number. */
public interface Sealer {
  byte[] seal(byte[] header, long seq, byte[] payload);

  /** Precomputes for one packet, unless {@code packets} are ready. Returns whether it did. */
  default boolean prepareOne(int packets) {
    return false;
  }
}
