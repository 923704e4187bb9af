package curvecall.crypto.suite.ecies;

import curvecall.crypto.suite.primitives.Jdk;
import java.security.DigestException;
import java.security.MessageDigest;
import java.util.function.Supplier;
import org.bouncycastle.crypto.Digest;
import org.bouncycastle.crypto.ExtendedDigest;
import org.bouncycastle.crypto.digests.RIPEMD128Digest;
import org.bouncycastle.crypto.digests.RIPEMD160Digest;
import org.bouncycastle.crypto.digests.WhirlpoolDigest;

/** The hash functions of the ECIES standards. */
enum Hash {
  SHA1(() -> new JdkDigest("SHA-1", 64)),
  SHA224(() -> new JdkDigest("SHA-224", 64)),
  SHA256(() -> new JdkDigest("SHA-256", 64)),
  SHA384(() -> new JdkDigest("SHA-384", 128)),
  SHA512(() -> new JdkDigest("SHA-512", 128)),
  RIPEMD128(RIPEMD128Digest::new),
  RIPEMD160(RIPEMD160Digest::new),
  WHIRLPOOL(WhirlpoolDigest::new);

  @SuppressWarnings("ImmutableEnumChecker") // it holds no state
  private final Supplier<Digest> maker;

  Hash(Supplier<Digest> maker) {
    this.maker = maker;
  }

  Digest create() {
    return maker.get();
  }

  /**
   * One of the JDK's hashes, which the JVM runs as assembly, in the form that Bouncy Castle's HMAC
   * takes. With its own digest, that HMAC would allocate two copies of the state for each key.
   */
  private static final class JdkDigest implements ExtendedDigest {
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
}
