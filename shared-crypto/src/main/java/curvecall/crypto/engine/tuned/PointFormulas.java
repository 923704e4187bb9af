package curvecall.crypto.engine.tuned;

import static curvecall.crypto.engine.tuned.Field.combine;
import static curvecall.crypto.engine.tuned.Field.subtract;

/**
 * Doubling and addition in place, on y^2 = x^3 - 3x + b, over either field. The number after a line
 * is the size of its result (see {@link Field}), given coordinates of size up to 9; none passes 15.
 */
public final class PointFormulas {
  private final Field field;
  private final long[] t0 = Field.element();
  private final long[] t1 = Field.element();
  private final long[] t2 = Field.element();
  private final long[] deltaX = Field.element();
  private final long[] deltaY = Field.element();
  private final Point doubled = new Point();

  PointFormulas(Field field) {
    this.field = field;
  }

  /** 4 multiplications and 4 squarings. Right for every point of odd order. */
  public void twice(Point p) {
    Field f = field;
    long[] slope = t0;
    long[] yy = t1;
    long[] xyy = t2;
    f.square(slope, p.z);
    f.square(yy, p.y);
    combine(xyy, 1, p.x, 1, slope); // 10
    subtract(slope, p.x, slope); // 10
    f.multiply(p.z, p.y, p.z);
    f.multiply(slope, slope, xyy);
    f.multiply(xyy, p.x, yy);
    combine(slope, 3, slope, 0, slope); // 3: now 3 (x^2 - z^4)
    combine(p.z, 2, p.z, 0, p.z); // 2
    f.square(p.x, slope);
    f.square(yy, yy);
    combine(p.x, 1, p.x, -8, xyy); // 9
    combine(xyy, 4, xyy, -1, p.x); // 13
    f.multiply(p.y, slope, xyy);
    combine(p.y, 1, p.y, -8, yy); // 9
  }

  /** p += q, in 12 multiplications and 4 squarings. Wrong if p = q; gives z = 0 if p = -q. */
  public void add(Point p, Point q) {
    Field f = field;
    // Rescale p by q's z, which leaves the case of an affine q but for that factor.
    f.square(t0, q.z);
    f.square(t2, p.z);
    f.multiply(t1, t0, q.z);
    f.multiply(p.x, p.x, t0);
    f.multiply(p.y, p.y, t1);
    finishAddition(p, q, t2);
    f.multiply(p.z, p.z, q.z);
  }

  /** As {@link #add} for a q whose z is 1, in 8 multiplications and 3 squarings. */
  void addAffine(Point p, Point q) {
    field.square(t2, p.z);
    finishAddition(p, q, t2);
  }

  /** As {@link #add}, and right for p = q too: it computes both answers, and keeps one by mask. */
  public void addOrDouble(Point p, Point q) {
    doubled.set(p);
    twice(doubled);
    add(p, q);
    p.setIf(doubled, field.isZero(deltaX) & field.isZero(deltaY));
  }

  private void finishAddition(Point p, Point q, long[] zz) {
    Field f = field;
    f.multiply(deltaY, zz, p.z);
    f.multiply(deltaX, zz, q.x);
    f.multiply(deltaY, deltaY, q.y);
    subtract(deltaX, deltaX, p.x); // 10
    subtract(deltaY, deltaY, p.y); // 10
    long[] cube = t0;
    long[] scaledX = t1;
    f.square(scaledX, deltaX);
    f.multiply(p.z, p.z, deltaX);
    f.multiply(cube, scaledX, deltaX);
    f.multiply(scaledX, scaledX, p.x);
    f.square(p.x, deltaY);
    f.multiply(p.y, p.y, cube);
    subtract(p.x, p.x, cube); // 2
    combine(p.x, 1, p.x, -2, scaledX); // 4
    subtract(scaledX, scaledX, p.x); // 5
    f.multiply(scaledX, scaledX, deltaY);
    subtract(p.y, scaledX, p.y); // 2
  }
}
