package curvecall.crypto.engine.jni;

import static org.bouncycastle.util.Arrays.reverseInPlace;

import curvecall.crypto.curve.Curve;
import curvecall.crypto.curve.Equations;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Optional;

/** Between a curve's own encoding of a point and that of group.h: x, then y, both big-endian. */
public record PointBytes(Curve curve, int coordinate) {
  public PointBytes(Curve curve) {
    this(curve, curve.fieldBytes());
  }

  int length() {
    return 2 * coordinate;
  }

  void write(byte[] point, byte[] out, int at) {
    if (!curve.xOnly()) {
      System.arraycopy(point, 1, out, at, length());
      return;
    }
    for (int i = 0; i < coordinate; i++) {
      out[at + i] = point[coordinate - 1 - i];
    }
    // RFC 7748 ignores the bits past the field's length.
    out[at] = (byte) (out[at] & 0xff >> (Byte.SIZE * coordinate - curve.fieldBits()));
  }

  byte[] read(byte[] in, int at) {
    if (curve.xOnly()) {
      return reverseInPlace(Arrays.copyOfRange(in, at, at + coordinate));
    }
    byte[] point = new byte[1 + length()];
    point[0] = Curve.UNCOMPRESSED;
    System.arraycopy(in, at, point, 1, length());
    return point;
  }

  /** The Weierstrass point that tables are made of. Empty for an x that is on the twist. */
  public Optional<byte[]> whole(byte[] point) {
    byte[] both = new byte[length()];
    write(point, both, 0);
    if (!curve.xOnly()) {
      return Optional.of(both);
    }
    BigInteger x = new BigInteger(1, both, 0, coordinate).add(curve.offsetOfX()).mod(curve.p());
    return Equations.pointAt(Equations.withoutOrder(curve), x)
        .map(lifted -> Arrays.copyOfRange(lifted.getEncoded(false), 1, 1 + length()));
  }
}
