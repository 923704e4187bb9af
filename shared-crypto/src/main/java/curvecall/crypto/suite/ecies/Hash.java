package curvecall.crypto.suite.ecies;

import java.util.function.Supplier;
import org.bouncycastle.crypto.Digest;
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
}
