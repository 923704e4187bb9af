package curvecall.bench.arithmetic;

import static curvecall.crypto.engine.tuned.Field.combine;
import static curvecall.crypto.engine.tuned.Field.subtract;

import curvecall.crypto.engine.tuned.Field;

/**
 * Hisil, Wong, Carter and Dawson's doubling and addition on -x^2 + y^2 = 1 + d x^2 y^2, in place.
 * The number after a line is the size of its result (see {@link Field}); coordinates have size 1.
 */
final class EdwardsFormulas {
  /** The point (x / z, y / z), with t = x y / z. */
  static final class Extended {
    final long[] x = Field.element();
    final long[] y = Field.element();
    final long[] z = Field.element();
    final long[] t = Field.element();
  }

  /** A point prepared for addition: y + x, y - x, 2 d t and 2 z, of sizes up to 2. */
  static final class Term {
    final long[] plus = Field.element();
    final long[] minus = Field.element();
    final long[] t = Field.element();
    final long[] z = Field.element();
  }

  private final Field field;
  private final long[] twiceD = Field.element();
  private final long[] e = Field.element();
  private final long[] f = Field.element();
  private final long[] g = Field.element();
  private final long[] h = Field.element();

  EdwardsFormulas(Field field, long[] d) {
    this.field = field;
    combine(twiceD, 2, d, 0, d);
  }

  void prepare(Term r, Extended p) {
    combine(r.plus, 1, p.y, 1, p.x);
    subtract(r.minus, p.y, p.x);
    field.multiply(r.t, p.t, twiceD);
    combine(r.z, 2, p.z, 0, p.z);
  }

  /** 3 multiplications and 4 squarings. It neither reads nor sets t: see {@link #completeT}. */
  void twice(Extended p) {
    combine(e, 1, p.x, 1, p.y); // 2
    field.square(p.x, p.x);
    field.square(p.y, p.y);
    field.square(f, p.z);
    field.square(e, e);
    combine(h, -1, p.x, -1, p.y); // 2
    subtract(g, p.y, p.x); // 2
    combine(e, 1, e, 1, h); // 3
    combine(f, 1, g, -2, f); // 4
    finish(p);
  }

  /** p += q, in 7 multiplications. It reads t, but does not set it. */
  void add(Extended p, Term q) {
    field.multiply(p.z, p.z, q.z);
    addGivenZ(p, q);
  }

  /** As {@link #add} for a q whose z is 1, in 6 multiplications. */
  void addAffine(Extended p, Term q) {
    combine(p.z, 2, p.z, 0, p.z); // 2
    addGivenZ(p, q);
  }

  /** Sets the t of the last result, which only an addition needs, for one multiplication. */
  void completeT(Extended p) {
    field.multiply(p.t, e, h);
  }

  private void addGivenZ(Extended p, Term q) {
    subtract(f, p.y, p.x); // 2
    combine(g, 1, p.y, 1, p.x); // 2
    field.multiply(f, f, q.minus);
    field.multiply(g, g, q.plus);
    field.multiply(p.t, p.t, q.t);
    subtract(e, g, f); // 2
    combine(h, 1, g, 1, f); // 2
    subtract(f, p.z, p.t); // 3
    combine(g, 1, p.z, 1, p.t); // 3
    finish(p);
  }

  private void finish(Extended p) {
    field.multiply(p.x, e, f);
    field.multiply(p.y, g, h);
    field.multiply(p.z, f, g);
  }
}
