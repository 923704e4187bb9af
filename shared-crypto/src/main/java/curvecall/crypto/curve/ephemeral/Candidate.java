package curvecall.crypto.curve.ephemeral;

import java.math.BigInteger;
import java.util.List;
import java.util.stream.IntStream;
import org.bouncycastle.math.Primes;

/**
 * A solution of 4p = u^2 + d v^2. If p is prime, there is a curve over it with p + 1 - u points,
 * whose twist has p + 1 + u.
 */
public record Candidate(Discriminant discriminant, BigInteger u, BigInteger p) {
  /**
   * Fixed, so that both ends agree. That is safe because the numbers come from a hash: nobody gets
   * to build a pseudoprime for these bases.
   */
  private static final List<BigInteger> BASES =
      IntStream.of(2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37)
          .mapToObj(BigInteger::valueOf)
          .toList();

  BigInteger order() {
    return p.add(BigInteger.ONE).subtract(u);
  }

  BigInteger twistOrder() {
    return p.add(BigInteger.ONE).add(u);
  }

  /** Runs the quick test on all the numbers before the thorough test on any. */
  public boolean isPrime(boolean twistToo) {
    List<BigInteger> numbers = twistToo ? List.of(p, order(), twistOrder()) : List.of(p, order());
    return numbers.stream().allMatch(Fermat::passes)
        && numbers.stream().allMatch(Candidate::passesMillerRabin);
  }

  private static boolean passesMillerRabin(BigInteger number) {
    return BASES.stream().allMatch(base -> Primes.isMRProbablePrimeToBase(number, base));
  }
}
