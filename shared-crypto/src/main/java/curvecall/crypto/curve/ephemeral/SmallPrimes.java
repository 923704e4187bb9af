package curvecall.crypto.curve.ephemeral;

import java.math.BigInteger;
import java.util.stream.IntStream;

/** The primes for trial division and sieving. */
public final class SmallPrimes {
  private SmallPrimes() {}

  public static int[] oddBelow(int bound) {
    return IntStream.iterate(3, q -> q < bound, q -> q + 2).filter(SmallPrimes::isPrime).toArray();
  }

  public static int residue(BigInteger number, int modulus) {
    return number.mod(BigInteger.valueOf(modulus)).intValue();
  }

  private static boolean isPrime(int odd) {
    for (int divisor = 3; divisor * divisor <= odd; divisor += 2) {
      if (odd % divisor == 0) {
        return false;
      }
    }
    return true;
  }
}
