package curvecall.crypto.suite.symmetric;

import static java.nio.charset.StandardCharsets.US_ASCII;

import curvecall.crypto.suite.Algorithms;
import curvecall.crypto.suite.PacketCipher;
import curvecall.crypto.suite.Unit;
import curvecall.crypto.suite.primitives.Aead;
import curvecall.crypto.suite.primitives.Hkdf;
import curvecall.crypto.suite.primitives.JdkAead;
import java.util.List;
import java.util.Map;

/**
 * A suite that derives a key and a salt from the call's secret, and seals by {@link
 * AeadPacketCipher}. A subclass only names the cipher, which has a 12-byte nonce and a 16-byte tag.
 */
abstract class AeadSuite extends SymmetricSuite {
  private final int keyBytes;

  AeadSuite(String name, String cipher, String mac, int keyBytes) {
    super(
        name,
        Unit.PACKET,
        cipher + " with one key for the call.",
        Algorithms.afterEcdh("HKDF-SHA-256", cipher, mac),
        JdkAead.TAG_BYTES,
        List.of());
    this.keyBytes = keyBytes;
  }

  abstract Aead aead(byte[] key);

  @Override
  protected final PacketCipher keyed(byte[] callSecret) {
    byte[] key = Hkdf.sha256(callSecret, "key".getBytes(US_ASCII), keyBytes);
    byte[] salt = Hkdf.sha256(callSecret, "salt".getBytes(US_ASCII), Aead.NONCE_BYTES);
    return new AeadPacketCipher(aead(key), salt, Map.of("key", key, "salt", salt));
  }
}
