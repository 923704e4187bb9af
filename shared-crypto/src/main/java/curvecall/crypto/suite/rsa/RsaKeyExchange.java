package curvecall.crypto.suite.rsa;

import static org.bouncycastle.util.Arrays.concatenate;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.curve.Group;
import curvecall.crypto.suite.KeyExchange;
import curvecall.crypto.suite.primitives.Hkdf;
import java.security.SecureRandom;
import java.security.interfaces.RSAPrivateKey;
import java.security.interfaces.RSAPublicKey;
import java.util.Arrays;

/**
 * The offer is the client's modulus. The answer is the server's modulus, then a random seed for the
 * call's secret, encrypted to the client.
 */
final class RsaKeyExchange implements KeyExchange {
  private static final int SEED_BYTES = 32;

  private final int bits;
  private RSAPrivateKey own;

  RsaKeyExchange(int bits) {
    this.bits = bits;
  }

  @Override
  public int keyMaterialLength(Curve curve) {
    return 2 * bits / 8;
  }

  @Override
  public void makeKeys(SecureRandom random) {
    own(random);
  }

  @Override
  public Offer offer(Group group, SecureRandom random) {
    RSAPrivateKey key = own(random);
    return new Offer(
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

  /** One key pair serves the whole process, because making one is slow. */
  private synchronized RSAPrivateKey own(SecureRandom random) {
    if (own == null) {
      own = RsaKeys.generate(bits, random);
    }
    return own;
  }

  private static byte[] callSecret(byte[] seed, byte[] context) {
    return Hkdf.sha256(seed, context, SEED_BYTES);
  }
}
