package curvecall.crypto.suite.symmetric;

import curvecall.crypto.BadInputException;
import curvecall.crypto.suite.PacketCipher;
import curvecall.crypto.suite.primitives.Aead;
import curvecall.crypto.suite.primitives.SaltedNonce;
import java.util.Map;

/**
 * Frames packets as RFC 7714 does, with any AEAD. The RTP header is the associated data, and the
 * nonce is the salt XORed with the SSRC and the extended sequence number.
 */
public final class AeadPacketCipher implements PacketCipher {
  private final Aead aead;
  private final SaltedNonce nonce;
  private final Map<String, byte[]> secrets;

  public AeadPacketCipher(Aead aead, byte[] salt, Map<String, byte[]> secrets) {
    this.aead = aead;
    this.nonce = new SaltedNonce(salt, Aead.NONCE_BYTES);
    this.secrets = secrets;
  }

  @Override
  public byte[] seal(byte[] header, long seq, byte[] payload) {
    return aead.seal(nonce.forSrtp(header, seq), header, payload, 0);
  }

  @Override
  public byte[] open(byte[] header, long seq, byte[] sealed) throws BadInputException {
    return aead.open(nonce.forSrtp(header, seq), header, sealed, 0);
  }

  @Override
  public Map<String, byte[]> secrets() {
    return secrets;
  }
}
