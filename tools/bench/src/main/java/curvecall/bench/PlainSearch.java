package curvecall.bench;

import curvecall.crypto.curve.ephemeral.Candidate;
import curvecall.crypto.curve.ephemeral.Discriminant;
import curvecall.crypto.curve.ephemeral.SmallPrimes;
import curvecall.crypto.curve.ephemeral.Walk;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Tests every candidate in turn, as the baseline for the sieve. To be a fair baseline, it tries
 * small divisors on p and on the orders before any exponentiation.
 */
final class PlainSearch {
  private static final int TRIAL_BOUND = 1024;
  private static final List<Divisors> DIVISORS = groupDivisors();

  /** Primes whose product fits an int, so that one long division serves them all. */
  private record Divisors(int[] primes, int product) {}

  private PlainSearch() {}

  static Candidate first(Walk walk) {
    BigInteger u = walk.u();
    BigInteger uu = u.pow(2);
    int[] uResidues =
        DIVISORS.stream().mapToInt(g -> SmallPrimes.residue(u, g.product())).toArray();
    for (long step = 0; ; step++) {
      BigInteger vv = walk.v(step).pow(2);
      for (Discriminant discriminant : Discriminant.TABLE) {
        BigInteger p = vv.multiply(BigInteger.valueOf(discriminant.d())).add(uu).shiftRight(2);
        if (!hasSmallFactor(p, uResidues, walk.twistSecure())) {
          Candidate candidate = new Candidate(discriminant, u, p);
          if (candidate.isPrime(walk.twistSecure())) {
            return candidate;
          }
        }
      }
    }
  }

  private static boolean hasSmallFactor(BigInteger p, int[] uResidues, boolean twistToo) {
    for (int i = 0; i < uResidues.length; i++) {
      Divisors group = DIVISORS.get(i);
      long residue = SmallPrimes.residue(p, group.product());
      for (int q : group.primes()) {
        if (residue % q == 0
            || (residue + 1 - uResidues[i]) % q == 0
            || (twistToo && (residue + 1 + uResidues[i]) % q == 0)) {
          return true;
        }
      }
    }
    return false;
  }

  private static List<Divisors> groupDivisors() {
    int[] primes = SmallPrimes.oddBelow(TRIAL_BOUND);
    List<Divisors> groups = new ArrayList<>();
    int end = 0;
    while (end < primes.length) {
      int start = end;
      int product = 1;
      while (end < primes.length && product <= Integer.MAX_VALUE / primes[end]) {
        product *= primes[end++];
      }
      groups.add(new Divisors(Arrays.copyOfRange(primes, start, end), product));
    }
    return List.copyOf(groups);
  }
}
