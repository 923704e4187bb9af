package curvecall.bench.arithmetic;

import static curvecall.crypto.engine.tuned.OddMultiples.entryOf;
import static curvecall.crypto.engine.tuned.OddMultiples.scan;

import curvecall.bench.arithmetic.EdwardsFormulas.Term;
import curvecall.crypto.engine.tuned.Field;

/** The points P, 3P, 5P and so on, looked up in constant time as in {@link OddMultiples}. */
final class EdwardsMultiples {
  private final long[] pluses;
  private final long[] minuses;
  private final long[] ts;
  private final long[] zs;

  EdwardsMultiples(int count) {
    pluses = new long[count * Field.LIMBS];
    minuses = new long[count * Field.LIMBS];
    ts = new long[count * Field.LIMBS];
    zs = new long[count * Field.LIMBS];
  }

  void put(int entry, Term term) {
    System.arraycopy(term.plus, 0, pluses, entry * Field.LIMBS, Field.LIMBS);
    System.arraycopy(term.minus, 0, minuses, entry * Field.LIMBS, Field.LIMBS);
    System.arraycopy(term.t, 0, ts, entry * Field.LIMBS, Field.LIMBS);
    System.arraycopy(term.z, 0, zs, entry * Field.LIMBS, Field.LIMBS);
  }

  void select(Term r, int digit) {
    selectAffine(r, digit);
    scan(r.z, zs, entryOf(digit));
  }

  /** Leaves z alone. Negating x swaps y + x with y - x, and negates t. */
  void selectAffine(Term r, int digit) {
    scan(r.plus, pluses, entryOf(digit));
    scan(r.minus, minuses, entryOf(digit));
    scan(r.t, ts, entryOf(digit));
    long negative = digit >> 31;
    for (int i = 0; i < Field.LIMBS; i++) {
      long swap = (r.plus[i] ^ r.minus[i]) & negative;
      r.plus[i] ^= swap;
      r.minus[i] ^= swap;
    }
    Field.negateIf(r.t, negative);
  }
}
