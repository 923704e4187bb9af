package curvecall.crypto.suite.sframe;

import curvecall.crypto.suite.Algorithms;
import curvecall.crypto.suite.primitives.Aead;
import curvecall.crypto.suite.primitives.JdkAead;
import org.bouncycastle.crypto.Digest;
import org.bouncycastle.crypto.digests.SHA256Digest;
import org.bouncycastle.crypto.digests.SHA512Digest;

/** The cipher suites of RFC 9605's section 4.5. */
enum SframeCipher {
  AES_128_CTR_HMAC_SHA256_80(1, 48, 10),
  AES_128_CTR_HMAC_SHA256_64(2, 48, 8),
  AES_128_CTR_HMAC_SHA256_32(3, 48, 4),
  AES_128_GCM_SHA256_128(4, 16, JdkAead.TAG_BYTES),
  AES_256_GCM_SHA512_128(5, 32, JdkAead.TAG_BYTES);

  final int id;
  final int keyBytes;
  final int tagBytes;

  SframeCipher(int id, int keyBytes, int tagBytes) {
    this.id = id;
    this.keyBytes = keyBytes;
    this.tagBytes = tagBytes;
  }

  Digest hash() {
    return this == AES_256_GCM_SHA512_128 ? new SHA512Digest() : new SHA256Digest();
  }

  Algorithms algorithms() {
    String kdf =
        "HKDF-SHA-256 followed by SFrame's key schedule on HKDF-" + hash().getAlgorithmName();
    return switch (this) {
      case AES_128_GCM_SHA256_128, AES_256_GCM_SHA512_128 ->
          Algorithms.afterEcdh(kdf, "AES-%d-GCM".formatted(8 * keyBytes), Algorithms.GCM_TAG);
      default ->
          Algorithms.afterEcdh(kdf, "AES-128-CTR", Algorithms.tagged("HMAC-SHA-256", tagBytes));
    };
  }

  Aead aead(byte[] key) {
    return switch (this) {
      case AES_128_GCM_SHA256_128, AES_256_GCM_SHA512_128 -> JdkAead.aesGcm(key);
      default -> new SframeCtrHmac(key, tagBytes);
    };
  }
}
