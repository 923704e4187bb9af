package curvecall.crypto.curve;

import curvecall.crypto.BadInputException;
import java.util.List;

/**
 * One engine's arithmetic on one curve. Points are passed uncompressed (04, x, y). A group and its
 * fixed points are not thread-safe.
 */
public interface Group {
  Curve curve();

  byte[] multiplyBase(Scalar k);

  /** Multiplies a point that is used once, after validating it. */
  default byte[] multiply(Scalar k, byte[] point) throws BadInputException {
    return fix(point).multiply(k);
  }

  /** Validates a point that will be multiplied many times, and prepares it for that. */
  FixedPoint fix(byte[] point) throws BadInputException;

  /** For cofactor Diffie-Hellman: accepts any point of the curve, and fixes h times that point. */
  default FixedPoint fixTimesCofactor(byte[] point) throws BadInputException {
    return fix(point);
  }

  /** The base point, for a {@link Product}. */
  default FixedPoint base() {
    return this::multiplyBase;
  }

  /** Gives each product its result. An invalid point fails its own product, and no other. */
  default void multiplyAll(List<Product> products) {
    for (Product each : products) {
      try {
        each.complete(
            each.fixed() == null
                ? multiply(each.scalar(), each.point())
                : each.fixed().multiply(each.scalar()));
      } catch (BadInputException e) {
        each.fail(e);
      }
    }
  }

  /** Whether several products at once take much less time than one after another. */
  default boolean hasLanes() {
    return false;
  }

  /** A valid point, with whatever tables its engine keeps. */
  interface FixedPoint {
    byte[] multiply(Scalar k);
  }
}
