package curvecall.crypto.curve.ephemeral;

import static java.math.BigInteger.ONE;
import static java.math.BigInteger.TWO;
import static java.math.BigInteger.ZERO;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

/** The parts of the search, against BigInteger. */
class ArithmeticTest {
  private static final BigInteger PRIME = ONE.shiftLeft(255).subtract(BigInteger.valueOf(19));

  /** Up to 256 bits, often with words of all zeros or all ones. */
  @Provide
  Arbitrary<BigInteger> numbers() {
    return Arbitraries.oneOf(Arbitraries.of(0, -1), Arbitraries.integers())
        .list()
        .ofSize(8)
        .map(
            words ->
                words.stream()
                    .map(word -> BigInteger.valueOf(Integer.toUnsignedLong(word)))
                    .reduce(ZERO, (sum, word) -> sum.shiftLeft(32).add(word)));
  }

  @Property(tries = 2000, seed = "1")
  void powersOfTwoMatchModPow(
      @ForAll("numbers") BigInteger exponent, @ForAll("numbers") BigInteger number) {
    BigInteger m = number.setBit(0).max(BigInteger.valueOf(3));
    assertEquals(
        TWO.modPow(exponent.add(BigInteger.valueOf(260)), m), Fermat.powerOfTwo(exponent, m));
    assertEquals(TWO.modPow(m.subtract(ONE), m).equals(ONE), Fermat.passes(m));
  }

  @Test
  void aPseudoprimeToBaseTwoIsCaught() {
    BigInteger composite = ONE.shiftLeft(251).subtract(ONE); // 503 divides it
    assertTrue(Fermat.passes(composite));
    assertFalse(new Candidate(Discriminant.TABLE.get(0), ONE, composite).isPrime(true));
    assertTrue(new Candidate(Discriminant.TABLE.get(0), ONE, PRIME).isPrime(false));
  }

  @Property(tries = 20, seed = "2")
  void theSieveStrikesExactlyTheCandidatesWithASmallFactor(
      @ForAll byte[] seed, @ForAll boolean twistToo, @ForAll @LongRange(max = 1 << 30) long start) {
    BigInteger smallPrimes =
        IntStream.range(3, 100)
            .mapToObj(BigInteger::valueOf)
            .filter(q -> q.isProbablePrime(64))
            .reduce(ONE, BigInteger::multiply);
    Walk walk = Walk.from(seed, twistToo);
    long[] survivors = new Sieve(100, 64).survivors(walk, start);
    for (int i = 0; i < survivors.length; i++) {
      long expected = 0;
      for (int row = 0; row < Discriminant.TABLE.size(); row++) {
        Candidate c = walk.candidate(start + i, Discriminant.TABLE.get(row));
        BigInteger all = c.p().multiply(c.order()).multiply(twistToo ? c.twistOrder() : ONE);
        expected |= all.gcd(smallPrimes).equals(ONE) ? 1L << row : 0;
      }
      assertEquals(expected, survivors[i]);
    }
  }

  @Property(tries = 50, seed = "3")
  void aRootIsFound(@ForAll @Size(min = 1, max = 4) Set<BigInteger> roots) {
    List<BigInteger> polynomial = new ArrayList<>(List.of(ONE));
    for (BigInteger root : roots) {
      polynomial.add(0, ZERO);
      for (int i = 0; i + 1 < polynomial.size(); i++) {
        polynomial.set(i, polynomial.get(i).subtract(root.multiply(polynomial.get(i + 1))));
      }
    }
    BigInteger found = new RootFinder(PRIME).rootOf(polynomial);
    assertTrue(roots.stream().anyMatch(root -> root.mod(PRIME).equals(found)));
  }

  @Test
  void aPolynomialWithNoRootEndsTheSearch() {
    RootFinder modulo7 = new RootFinder(BigInteger.valueOf(7));
    assertThrows(IllegalStateException.class, () -> modulo7.rootOf(List.of(ONE, ZERO, ONE)));
  }
}
