package curvecall.crypto.suite.rsa;

import static java.math.BigInteger.ONE;

import curvecall.crypto.BadInputException;
import curvecall.crypto.suite.primitives.Jdk;
import java.math.BigInteger;
import java.security.KeyFactory;
import java.security.SecureRandom;
import java.security.interfaces.RSAPrivateKey;
import java.security.interfaces.RSAPublicKey;
import java.security.spec.RSAKeyGenParameterSpec;
import java.security.spec.RSAPrivateCrtKeySpec;
import java.security.spec.RSAPublicKeySpec;
import org.bouncycastle.math.Primes;
import org.bouncycastle.util.BigIntegers;

/** RSA keys with the exponent 65537. A public key travels as its modulus. */
public final class RsaKeys {
  private static final BigInteger E = RSAKeyGenParameterSpec.F4;

  private RsaKeys() {}

  /**
   * The JDK's generator is not used, because it discards many primes as too small after finding
   * them, and at 15,360 bits each takes a minute.
   */
  static RSAPrivateKey generate(int bits, SecureRandom random) {
    return fromPrimes(prime(bits / 2, random), prime(bits / 2, random));
  }

  public static RSAPrivateKey fromPrimes(BigInteger p, BigInteger q) {
    BigInteger p1 = p.subtract(ONE);
    BigInteger q1 = q.subtract(ONE);
    BigInteger d = E.modInverse(p1.multiply(q1));
    var numbers =
        new RSAPrivateCrtKeySpec(p.multiply(q), E, d, p, q, d.mod(p1), d.mod(q1), q.modInverse(p));
    return (RSAPrivateKey) Jdk.must(() -> KeyFactory.getInstance("RSA").generatePrivate(numbers));
  }

  public static byte[] encodePublic(RSAPrivateKey key) {
    return BigIntegers.asUnsignedByteArray(key.getModulus());
  }

  /** The cheap checks only: a test for primality would add seconds to a large key's handshake. */
  public static RSAPublicKey decodePublic(byte[] encoded, int bits) throws BadInputException {
    BigInteger n = new BigInteger(1, encoded);
    if (8 * encoded.length != bits || n.bitLength() != bits || Primes.hasAnySmallFactors(n)) {
      throw new BadInputException("not an RSA modulus of " + bits + " bits");
    }
    return (RSAPublicKey)
        Jdk.must(() -> KeyFactory.getInstance("RSA").generatePublic(new RSAPublicKeySpec(n, E)));
  }

  /** With the top two bits set, a product of two has its full length. */
  public static BigInteger prime(int bits, SecureRandom random) {
    while (true) {
      BigInteger p =
          new BigInteger(bits, random).setBit(bits - 1).setBit(bits - 2).nextProbablePrime();
      if (p.bitLength() == bits && !p.mod(E).equals(ONE)) {
        return p;
      }
    }
  }
}
