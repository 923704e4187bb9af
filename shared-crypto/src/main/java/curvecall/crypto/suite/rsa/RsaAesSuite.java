package curvecall.crypto.suite.rsa;

import static org.bouncycastle.util.Arrays.concatenate;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.curve.Group;
import curvecall.crypto.engine.Engine;
import curvecall.crypto.protection.Protection;
import curvecall.crypto.suite.DescribedSuite;
import curvecall.crypto.suite.Description.Library;
import curvecall.crypto.suite.Description.Promise;
import curvecall.crypto.suite.SuiteOptions;
import curvecall.crypto.suite.primitives.Hkdf;
import java.security.SecureRandom;
import java.security.interfaces.RSAPrivateKey;
import java.security.interfaces.RSAPublicKey;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.bouncycastle.crypto.digests.SHA256Digest;

/**
 * {@link RsaHybrid} on every packet. The offer is the client's modulus. The answer is the server's,
 * then a random seed for the call's secret, wrapped for the client.
 */
public final class RsaAesSuite extends DescribedSuite {
  private static final int SEED_BYTES = 32;
  private static final int LEAST_ADVISED_BITS = 2048;

  private final int bits;
  private RSAPrivateKey own;

  public RsaAesSuite(SuiteOptions options) throws BadInputException {
    this(options.number("bits", 3072, 1024, 15360), options.name());
  }

  private RsaAesSuite(int bits, String name) throws BadInputException {
    super(
        name,
        "RSA-%d on every packet: AES-128-CBC, its key wrapped, and a signature.".formatted(bits),
        Promise.TO_THE_RECEIVERS_KEY);
    if (bits % 8 != 0) {
      throw new BadInputException(
          "rsa-aes has no bits '%d'. Valid: multiples of 8".formatted(bits));
    }
    this.bits = bits;
  }

  @Override
  public List<String> warnings() {
    return bits < LEAST_ADVISED_BITS
        ? List.of("RSA keys under %d bits are no longer advised".formatted(LEAST_ADVISED_BITS))
        : List.of();
  }

  @Override
  public boolean usesCurve() {
    return false;
  }

  @Override
  public Optional<Library> library() {
    return Optional.of(new Library("the JDK", "jdk", Protection.UNUSED));
  }

  /**
   * About the same time at each size, as a packet's cost grows with the cube of it. The larger the
   * key, the more of that cost is in one loop, which a few packets make hot.
   */
  @Override
  public int warmupPackets(Engine engine) {
    return (int) Math.max(4, Math.min(3000, 1500 * Math.pow(2048.0 / bits, 3)));
  }

  @Override
  public int keyMaterialLength(Curve curve) {
    return 2 * bits / 8;
  }

  @Override
  public int sealedLength(Curve curve, int plainLength) {
    return RsaHybrid.sealedLength(bits / 8, plainLength);
  }

  @Override
  public void makeKeys(SecureRandom random) {
    own(random);
  }

  @Override
  public Offer offer(Group group, SecureRandom random) {
    RSAPrivateKey key = own(random);
    return Offer.of(
        RsaKeys.encodePublic(key),
        (answered, context) -> {
          if (answered.length != keyMaterialLength(null)) {
            throw new BadInputException("the server's RSA answer has the wrong length");
          }
          RSAPublicKey server = RsaKeys.decodePublic(Arrays.copyOf(answered, bits / 8), bits);
          byte[] wrapped = Arrays.copyOfRange(answered, bits / 8, answered.length);
          byte[] seed = new RsaOaep(key, random).unwrap(wrapped, SEED_BYTES);
          return new RsaHybrid(key, server, callSecret(seed, context), random);
        });
  }

  @Override
  public Answer answer(Group group, byte[] offered, byte[] context, SecureRandom random)
      throws BadInputException {
    RSAPublicKey client = RsaKeys.decodePublic(offered, bits);
    RSAPrivateKey key = own(random);
    byte[] seed = new byte[SEED_BYTES];
    random.nextBytes(seed);
    return new Answer(
        concatenate(RsaKeys.encodePublic(key), new RsaOaep(client, random).wrap(seed)),
        new RsaHybrid(key, client, callSecret(seed, context), random));
  }

  /** One key pair serves a process: all of a server's calls, and both ends of a rehearsal. */
  private synchronized RSAPrivateKey own(SecureRandom random) {
    if (own == null) {
      own = RsaKeys.generate(bits, random);
    }
    return own;
  }

  private static byte[] callSecret(byte[] seed, byte[] context) {
    return Hkdf.derive(new SHA256Digest(), seed, context, SEED_BYTES);
  }
}
