package curvecall.crypto.suite.ecies;

import curvecall.crypto.suite.primitives.Jdk;
import java.security.DigestException;
import java.security.MessageDigest;
import org.bouncycastle.crypto.ExtendedDigest;

/**
 * One of the JDK's hashes, which the JVM runs as assembly, in the form that Bouncy Castle's HMAC
 * takes. With its own digest, that HMAC would allocate two copies of the state for each key.
 */
final class JdkDigest implements ExtendedDigest {
  private final MessageDigest digest;
  private final int blockBytes;

  JdkDigest(String name, int blockBytes) {
    this.blockBytes = blockBytes;
    digest = Jdk.must(() -> MessageDigest.getInstance(name));
  }

  @Override
  public String getAlgorithmName() {
    return digest.getAlgorithm();
  }

  @Override
  public int getDigestSize() {
    return digest.getDigestLength();
  }

  @Override
  public int getByteLength() {
    return blockBytes;
  }

  @Override
  public void update(byte in) {
    digest.update(in);
  }

  @Override
  public void update(byte[] in, int offset, int length) {
    digest.update(in, offset, length);
  }

  @Override
  public int doFinal(byte[] out, int offset) {
    try {
      return digest.digest(out, offset, getDigestSize());
    } catch (DigestException e) {
      throw new IllegalArgumentException(e);
    }
  }

  @Override
  public void reset() {
    digest.reset();
  }
}
