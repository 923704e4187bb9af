package curvecall.crypto.curve;

import curvecall.crypto.BadInputException;
import java.math.BigInteger;
import java.security.SecureRandom;
import java.util.function.Supplier;
import org.bouncycastle.util.BigIntegers;

/** A secret in 1..n-1. Every way to make one checks the range, and it never prints itself. */
public final class Scalar {
  private final byte[] bigEndian;

  private Scalar(byte[] bigEndian) {
    this.bigEndian = bigEndian;
  }

  public static Scalar of(Curve curve, byte[] bigEndian) throws BadInputException {
    if (bigEndian.length != curve.scalarBytes() || !inRange(bigEndian, orderBytes(curve))) {
      throw new BadInputException("the private key is not in 1..n-1 for " + curve.name());
    }
    return new Scalar(bigEndian.clone());
  }

  public static Scalar of(Curve curve, BigInteger value) throws BadInputException {
    int length = Math.max(curve.scalarBytes(), BigIntegers.getUnsignedByteLength(value));
    return of(curve, BigIntegers.asUnsignedByteArray(length, value));
  }

  /** Uniform scalars, by rejection sampling, whose retries reveal nothing of the result. */
  public static Supplier<Scalar> source(Curve curve, SecureRandom random) {
    byte[] order = orderBytes(curve);
    int topMask = 0xff >>> (8 * order.length - curve.n().bitLength());
    return () -> {
      byte[] draw = new byte[order.length];
      do {
        random.nextBytes(draw);
        draw[0] = (byte) (draw[0] & topMask);
      } while (!inRange(draw, order));
      return new Scalar(draw);
    };
  }

  /** Not a copy: callers only read it. */
  public byte[] bytes() {
    return bigEndian;
  }

  public BigInteger toBigIntegerVariableTime() {
    return new BigInteger(1, bigEndian);
  }

  private static byte[] orderBytes(Curve curve) {
    return BigIntegers.asUnsignedByteArray(curve.scalarBytes(), curve.n());
  }

  private static boolean inRange(byte[] value, byte[] order) {
    int borrow = 0;
    int anyBit = 0;
    for (int i = value.length - 1; i >= 0; i--) {
      borrow = ((value[i] & 0xff) - (order[i] & 0xff) - borrow) >>> 31;
      anyBit |= value[i] & 0xff;
    }
    return (borrow & (-anyBit >>> 31)) == 1;
  }
}
