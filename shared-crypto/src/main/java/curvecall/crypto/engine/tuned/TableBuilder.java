package curvecall.crypto.engine.tuned;

import static curvecall.crypto.engine.tuned.Field.subtract;

import java.util.stream.Stream;

/**
 * Fills a table with a point's odd multiples, in affine form, for one inversion. The numbers after
 * lines are sizes, as in {@link PointFormulas}.
 */
final class TableBuilder {
  private final Field field;
  private final PointFormulas formulas;
  private final PointCodec codec;
  private final Point[] multiples;
  private final Point twice = new Point();
  private final long[] t0 = Field.element();
  private final long[] t1 = Field.element();

  TableBuilder(Field field, PointFormulas formulas, PointCodec codec, int mostEntries) {
    this.field = field;
    this.formulas = formulas;
    this.codec = codec;
    this.multiples = Stream.generate(Point::new).limit(mostEntries).toArray(Point[]::new);
  }

  /** The point is affine. While the entries are made, each z holds its ratio to the z before. */
  void fill(OddMultiples table, Point point) {
    twice.set(point);
    formulas.twice(twice);
    multiples[0].set(point);
    codec.scale(multiples[0], twice.z);
    for (int entry = 1; entry < table.count(); entry++) {
      addTwice(multiples[entry], multiples[entry - 1]);
    }
    long[] inverseZ = twice.z;
    codec.invert(inverseZ);
    for (int entry = table.count() - 1; entry >= 0; entry--) {
      codec.scale(multiples[entry], inverseZ);
      table.put(entry, multiples[entry]);
      field.multiply(inverseZ, inverseZ, multiples[entry].z);
    }
  }

  /**
   * Meloni's addition of two points that share their z, in 5 multiplications and 2 squarings. It
   * rescales {@code twice} on the way, so that this shares its z with the sum.
   */
  private void addTwice(Point sum, Point p) {
    Field f = field;
    subtract(sum.z, p.x, twice.x); // 10
    subtract(sum.y, p.y, twice.y); // 10
    f.square(t0, sum.z);
    f.multiply(twice.z, twice.z, sum.z);
    f.square(sum.x, sum.y);
    f.multiply(t1, p.x, t0);
    f.multiply(twice.x, twice.x, t0);
    subtract(t0, t1, twice.x); // 2
    f.multiply(twice.y, twice.y, t0);
    subtract(sum.x, sum.x, t1); // 2
    subtract(sum.x, sum.x, twice.x); // 3
    subtract(t0, twice.x, sum.x); // 4
    f.multiply(sum.y, sum.y, t0);
    subtract(sum.y, sum.y, twice.y); // 2
  }
}
