package curvecall.crypto.suite.primitives;

import java.util.Arrays;

/** A salt whose last bytes are XORed with a packet's numbers, in a buffer that is used again. */
public final class SaltedNonce {
  private static final int SSRC_AT = 8;
  private static final int SSRC_BYTES = 4;
  private static final int SRTP_INDEX_BYTES = 6;

  private final byte[] salt;
  private final byte[] nonce;

  /** Zeros follow the salt, up to {@code nonceBytes}. */
  public SaltedNonce(byte[] salt, int nonceBytes) {
    this.salt = salt;
    this.nonce = Arrays.copyOf(salt, nonceBytes);
  }

  /** The SSRC, then the 48-bit index: RFC 3711's section 4.1.1, and RFC 7714's 8.1. */
  public byte[] forSrtp(byte[] header, long index) {
    int at = salt.length - SRTP_INDEX_BYTES - SSRC_BYTES;
    for (int i = 0; i < SSRC_BYTES; i++) {
      nonce[at + i] = (byte) (salt[at + i] ^ header[SSRC_AT + i]);
    }
    return endingIn(index, SRTP_INDEX_BYTES);
  }

  /** RFC 9605's section 4.4.3. */
  public byte[] forSframe(long counter) {
    return endingIn(counter, Long.BYTES);
  }

  private byte[] endingIn(long number, int bytes) {
    for (int i = 0; i < bytes; i++) {
      int at = salt.length - 1 - i;
      nonce[at] = (byte) (salt[at] ^ (number >>> (8 * i)));
    }
    return nonce;
  }
}
