package curvecall.bench.workload;

import curvecall.bench.arithmetic.Arithmetic;
import curvecall.crypto.BadInputException;
import curvecall.crypto.Sha256;
import curvecall.crypto.curve.Group;
import curvecall.crypto.curve.Scalar;
import java.math.BigInteger;
import java.security.SecureRandom;
import org.bouncycastle.util.BigIntegers;

/**
 * ECDSA with SHA-256, for the benchmarks only: the arithmetic modulo n is BigInteger's on every
 * engine, and is not constant-time.
 */
record Ecdsa(Group group, BigInteger n, SecureRandom random) {
  record Signature(BigInteger r, BigInteger s) {}

  Ecdsa(Group group, SecureRandom random) {
    this(group, group.curve().n(), random);
  }

  Signature sign(BigInteger key, byte[] message) {
    BigInteger k =
        BigIntegers.createRandomInRange(BigInteger.ONE, n.subtract(BigInteger.ONE), random);
    BigInteger r = xModN(group.multiplyBase(scalar(k)));
    BigInteger s =
        BigIntegers.modOddInverse(n, k).multiply(hash(message).add(r.multiply(key))).mod(n);
    return r.signum() == 0 || s.signum() == 0 ? sign(key, message) : new Signature(r, s);
  }

  /** Needs a group with {@link Arithmetic}. */
  boolean verify(byte[] publicKey, byte[] message, Signature signature) throws BadInputException {
    BigInteger w = BigIntegers.modOddInverseVar(n, signature.s());
    return ((Arithmetic) group)
        .sumOfProducts(
            scalar(hash(message).multiply(w).mod(n)),
            scalar(signature.r().multiply(w).mod(n)),
            publicKey)
        .map(point -> xModN(point).equals(signature.r()))
        .orElse(false);
  }

  Scalar scalar(BigInteger value) {
    try {
      return Scalar.of(group.curve(), value);
    } catch (BadInputException e) {
      throw new IllegalArgumentException(e);
    }
  }

  private BigInteger xModN(byte[] point) {
    return new BigInteger(1, point, 1, group.curve().fieldBytes()).mod(n);
  }

  /** The leftmost bits of the digest, as many as n has. */
  private BigInteger hash(byte[] message) {
    byte[] digest = Sha256.of(message);
    return new BigInteger(1, digest).shiftRight(Math.max(8 * digest.length - n.bitLength(), 0));
  }
}
