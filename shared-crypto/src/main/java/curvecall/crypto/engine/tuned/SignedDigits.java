package curvecall.crypto.engine.tuned;

import curvecall.crypto.curve.Curve;
import curvecall.crypto.curve.Scalar;
import org.bouncycastle.util.BigIntegers;

/**
 * A scalar as odd digits from -(2^w - 1) to 2^w - 1. None is zero, so every window costs one
 * addition, and no partial sum is the point at infinity. Only an odd number has such digits, so an
 * even k is replaced by n - k, and the caller negates the product.
 */
public final class SignedDigits {
  private static final int BITS = 8 * Field.BYTES;

  private final byte[] order;

  /** Little-endian, with a spare byte for the windows that reach past the top. */
  private final int[] odd = new int[Field.BYTES + 1];

  public SignedDigits(Curve curve) {
    order = BigIntegers.asUnsignedByteArray(Field.BYTES, curve.n());
  }

  public static int count(int width) {
    return (BITS + width - 1) / width;
  }

  /** Returns a mask that is set if the digits are those of n - k. */
  public long load(Scalar k) {
    byte[] bytes = k.bytes();
    int even = (bytes[Field.BYTES - 1] & 1) - 1;
    int borrow = 0;
    for (int i = 0; i < Field.BYTES; i++) {
      int own = bytes[Field.BYTES - 1 - i] & 0xff;
      int difference = (order[Field.BYTES - 1 - i] & 0xff) - own + borrow;
      borrow = difference >> 8;
      odd[i] = own ^ ((own ^ (difference & 0xff)) & even);
    }
    return even;
  }

  /**
   * A window of w + 1 bits with its lowest one set, less 2^w. The bit that is set in the next
   * window cancels that subtraction. The top digit has no next window, so it is left positive.
   */
  public int digit(int index, int width) {
    int bit = index * width;
    int window = (((odd[bit / 8] | (odd[bit / 8 + 1] << 8)) >> (bit % 8)) & ((2 << width) - 1)) | 1;
    return index == count(width) - 1 ? window : window - (1 << width);
  }
}
