package curvecall.crypto.suite.primitives;

import org.bouncycastle.crypto.Digest;
import org.bouncycastle.crypto.digests.SHA256Digest;
import org.bouncycastle.crypto.generators.HKDFBytesGenerator;
import org.bouncycastle.crypto.params.HKDFParameters;

/** RFC 5869, with no salt. */
public final class Hkdf {
  private Hkdf() {}

  public static byte[] sha256(byte[] secret, byte[] info, int length) {
    return derive(new SHA256Digest(), secret, info, length);
  }

  public static byte[] derive(Digest hash, byte[] secret, byte[] info, int length) {
    HKDFBytesGenerator hkdf = new HKDFBytesGenerator(hash);
    hkdf.init(new HKDFParameters(secret, null, info));
    byte[] derived = new byte[length];
    hkdf.generateBytes(derived, 0, length);
    return derived;
  }
}
