package curvecall.crypto.suite.symmetric;

import curvecall.crypto.BadInputException;
import curvecall.crypto.suite.PacketCipher;
import curvecall.crypto.suite.primitives.Aead;
import curvecall.crypto.suite.primitives.JdkAesGcm;
import curvecall.crypto.suite.primitives.SaltedNonce;
import java.util.Map;

/** RFC 7714's packets, under session keys. The extended sequence number is the packet index. */
public final class SrtpGcm implements PacketCipher {
  public static final int SALT_BYTES = Aead.NONCE_BYTES;

  private final JdkAesGcm aead;
  private final SaltedNonce nonce;
  private final Map<String, byte[]> secrets;

  public SrtpGcm(byte[] key, byte[] salt) {
    this(key, salt, Map.of("key", key, "salt", salt));
  }

  public SrtpGcm(byte[] key, byte[] salt, Map<String, byte[]> secrets) {
    this.aead = new JdkAesGcm(key);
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
