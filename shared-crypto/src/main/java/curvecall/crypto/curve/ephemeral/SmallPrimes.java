package curvecall.crypto.curve.ephemeral;

import java.math.BigInteger;
import java.util.stream.IntStream;

/** What both searches divide by. */
final class SmallPrimes {
  private SmallPrimes() {}

  static int[] oddBelow(int bound) {
    return IntStream.iterate(3, q -> q < bound, q -> q + 2).filter(SmallPrimes::isPrime).toArray();
  }

  static int residue(BigInteger number, int modulus) {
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
