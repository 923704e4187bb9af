package curvecall.crypto;

import org.bouncycastle.crypto.digests.SHA256Digest;

/** SHA-256 of one message. It allocates, so it is not for code that runs on every packet. */
public final class Sha256 {
  private Sha256() {}

  public static byte[] of(byte[] message) {
    SHA256Digest sha256 = new SHA256Digest();
    byte[] digest = new byte[sha256.getDigestSize()];
    sha256.update(message, 0, message.length);
    sha256.doFinal(digest, 0);
    return digest;
  }
}
