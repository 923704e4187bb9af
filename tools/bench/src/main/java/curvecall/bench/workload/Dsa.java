package curvecall.bench.workload;

import static java.math.BigInteger.ONE;
import static java.math.BigInteger.TWO;

import java.math.BigInteger;
import java.security.SecureRandom;
import java.util.Random;
import org.bouncycastle.crypto.params.DSAParameters;
import org.bouncycastle.crypto.params.DSAPrivateKeyParameters;
import org.bouncycastle.crypto.params.DSAPublicKeyParameters;
import org.bouncycastle.crypto.signers.DSASigner;
import org.bouncycastle.math.Primes;
import org.bouncycastle.util.BigIntegers;

/** Bouncy Castle's DSA, in the Dr. Dobb's article's sizes: 1024/160 and 2048/256 bits. */
final class Dsa {
  private static final int CERTAINTY = 40;

  private Dsa() {}

  static Workload workload(String operation, int bits) {
    DSAParameters group = group(bits);
    BigInteger q = group.getQ();
    BigInteger key = BigIntegers.createRandomInRange(ONE, q.subtract(ONE), new SecureRandom());
    DSASigner signer = new DSASigner();
    signer.init(true, new DSAPrivateKeyParameters(key, group));
    byte[] digest = q.subtract(ONE).toByteArray();
    if (operation.equals("sign")) {
      return i -> signer.generateSignature(digest);
    }
    BigInteger[] signature = signer.generateSignature(digest);
    DSASigner verifier = new DSASigner();
    verifier.init(false, new DSAPublicKeyParameters(group.getG().modPow(key, group.getP()), group));
    return i -> verifier.verifySignature(digest, signature[0], signature[1]);
  }

  /** The same group in every process. The standard's own search takes many times as long. */
  static DSAParameters group(int bits) {
    Random seeded = new Random(bits);
    BigInteger q = BigInteger.probablePrime(bits == 1024 ? 160 : 256, seeded);
    BigInteger step = q.shiftLeft(1);
    BigInteger p = new BigInteger(bits, seeded).setBit(bits - 1).divide(step).multiply(step);
    p = p.add(ONE);
    while (Primes.hasAnySmallFactors(p) || !p.isProbablePrime(CERTAINTY)) {
      p = p.add(step);
    }
    return new DSAParameters(p, q, TWO.modPow(p.divide(q), p));
  }
}
