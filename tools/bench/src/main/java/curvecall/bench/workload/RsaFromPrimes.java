package curvecall.bench.workload;

import curvecall.crypto.BadInputException;
import curvecall.crypto.protection.Protection;
import curvecall.crypto.suite.rsa.RsaHybrid;
import curvecall.crypto.suite.rsa.RsaKeys;
import java.math.BigInteger;
import java.security.SecureRandom;
import java.security.interfaces.RSAPrivateKey;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The rsa-aes suite with one key pair at both ends. The largest primes take minutes to find, so the
 * runner finds them once and passes them to every process.
 */
public final class RsaFromPrimes {
  private static final int SECRET_BYTES = 32;

  private RsaFromPrimes() {}

  /** Searches on every core. Returns hex, because JSON readers limit the length of numbers. */
  public static List<String> primes(int modulusBits) throws InterruptedException {
    BlockingQueue<BigInteger> found = new LinkedBlockingQueue<>();
    AtomicInteger missing = new AtomicInteger(2);
    for (int core = 0; core < Runtime.getRuntime().availableProcessors(); core++) {
      Thread searcher =
          new Thread(
              () -> {
                do {
                  found.add(RsaKeys.prime(modulusBits / 2, new SecureRandom()));
                } while (missing.decrementAndGet() > 0);
              });
      searcher.setDaemon(true);
      searcher.start();
    }
    return List.of(found.take().toString(16), found.take().toString(16));
  }

  public static Protection.BothEnds bothEnds(List<String> primes) throws BadInputException {
    RSAPrivateKey key =
        RsaKeys.fromPrimes(new BigInteger(primes.get(0), 16), new BigInteger(primes.get(1), 16));
    var peer = RsaKeys.decodePublic(RsaKeys.encodePublic(key), key.getModulus().bitLength());
    RsaHybrid cipher = new RsaHybrid(key, peer, new byte[SECRET_BYTES], new SecureRandom());
    return new Protection.BothEnds(cipher, cipher);
  }
}
