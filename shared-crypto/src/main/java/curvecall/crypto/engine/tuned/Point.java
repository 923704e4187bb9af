package curvecall.crypto.engine.tuned;

/** Jacobian coordinates, for the affine point (x / z^2, y / z^3). Their sizes are at most 9. */
public final class Point {
  final long[] x = Field.element();
  final long[] y = Field.element();
  public final long[] z = Field.element();

  public void set(Point other) {
    Field.copy(x, other.x);
    Field.copy(y, other.y);
    Field.copy(z, other.z);
  }

  void setIf(Point other, long mask) {
    Field.copyIf(x, other.x, mask);
    Field.copyIf(y, other.y, mask);
    Field.copyIf(z, other.z, mask);
  }
}
