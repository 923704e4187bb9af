package curvecall.crypto.curve.ephemeral;

import java.util.Arrays;
import java.util.List;

/**
 * Strikes out the candidates with a small factor, a stretch of the walk at a time.
 *
 * <p>Each number that must be prime is (w^2 + d v^2) / 4, where w is u plus an offset. An odd prime
 * q divides it when v = ±w sqrt(-1/d) modulo q. If there is no such square root, q must divide w,
 * and d or v as well. The roots don't depend on the seed, so they are worked out once.
 *
 * <p>The bound and the stretch change the time, and never the result.
 */
final class Sieve {
  private static final List<Discriminant> TABLE = Discriminant.TABLE;

  /** A prime, the rows of the table where -1/d is a square modulo it, and the square roots. */
  private record Modulus(int q, int[] rows, int[] roots) {
    static Modulus of(int q) {
      int[] squareRoots = new int[q];
      for (int root = 1, square = 1; root <= q / 2; root++) {
        squareRoots[square] = root;
        square += 2 * root + 1;
        square -= square >= q ? q : 0;
      }
      int[] rows = new int[TABLE.size()];
      int[] roots = new int[TABLE.size()];
      int count = 0;
      for (int row = 0; row < TABLE.size(); row++) {
        int root = squareRoots[Math.floorMod(-TABLE.get(row).d(), q)];
        if (root != 0) {
          rows[count] = row;
          roots[count++] = inverse(root, q);
        }
      }
      return new Modulus(q, Arrays.copyOf(rows, count), Arrays.copyOf(roots, count));
    }

    /** By Fermat's little theorem. */
    private static int inverse(int value, int q) {
      int result = 1;
      for (int e = q - 2, power = value; e > 0; e >>= 1, power = power * power % q) {
        result = (e & 1) == 1 ? result * power % q : result;
      }
      return result;
    }
  }

  private final List<Modulus> moduli;
  private final int stretch;

  /** The bound is at most 2^15, so that a product of two residues fits an int. */
  Sieve(int bound, int stretch) {
    this.moduli = Arrays.stream(SmallPrimes.oddBelow(bound)).mapToObj(Modulus::of).toList();
    this.stretch = stretch;
  }

  Candidate first(Walk walk) {
    for (long start = 0; ; start += stretch) {
      long[] survivors = survivors(walk, start);
      for (int i = 0; i < stretch; i++) {
        for (long rows = survivors[i]; rows != 0; rows &= rows - 1) {
          Candidate candidate =
              walk.candidate(start + i, TABLE.get(Long.numberOfTrailingZeros(rows)));
          if (candidate.isPrime(walk.twistSecure())) {
            return candidate;
          }
        }
      }
    }
  }

  /** For each step from {@code start} on, a bit for each row of the table with no small factor. */
  long[] survivors(Walk walk, long start) {
    long[] cells = new long[stretch];
    Arrays.fill(cells, -1L >>> (Long.SIZE - TABLE.size()));
    int[] offsets = walk.offsets();
    var v = walk.v(start);
    for (Modulus modulus : moduli) {
      int q = modulus.q();
      // A step adds 2 to v, so distances in v are halved.
      int half = (q + 1) / 2;
      int stepOfZero = (q - SmallPrimes.residue(v, q)) * half % q;
      int u = SmallPrimes.residue(walk.u(), q);
      for (int offset : offsets) {
        int halfW = (u + offset + q) * half % q;
        if (halfW == 0) {
          strike(cells, stepOfZero, q, -1L);
          strike(cells, 0, 1, rowsDivisibleBy(q));
        } else {
          strikeRoots(cells, modulus, stepOfZero, halfW);
        }
      }
    }
    return cells;
  }

  private static void strikeRoots(long[] cells, Modulus modulus, int stepOfZero, int halfW) {
    int q = modulus.q();
    for (int i = 0; i < modulus.rows().length; i++) {
      int distance = halfW * modulus.roots()[i] % q;
      long row = 1L << modulus.rows()[i];
      strike(cells, wrap(stepOfZero - distance, q), q, row);
      strike(cells, wrap(stepOfZero + distance - q, q), q, row);
    }
  }

  /** From [-q, q) to [0, q), with no branch to mispredict. */
  private static int wrap(int value, int q) {
    return value + ((value >> 31) & q);
  }

  private static void strike(long[] cells, int first, int every, long rows) {
    for (int i = first; i < cells.length; i += every) {
      cells[i] &= ~rows;
    }
  }

  private static long rowsDivisibleBy(int q) {
    long rows = 0;
    for (int row = 0; row < TABLE.size(); row++) {
      rows |= TABLE.get(row).d() % q == 0 ? 1L << row : 0;
    }
    return rows;
  }
}
