package curvecall.crypto.curve;

import curvecall.crypto.BadInputException;

/**
 * One engine's arithmetic on one curve. Points are passed uncompressed (04, x, y). A group and its
 * fixed points are not thread-safe.
 */
public interface Group {
  Curve curve();

  byte[] multiplyBase(Scalar k);

  /** Multiplies a point that is used once, after validating it. */
  byte[] multiply(Scalar k, byte[] point) throws BadInputException;

  /** Validates a point that will be multiplied many times, and prepares it for that. */
  FixedPoint fix(byte[] point) throws BadInputException;

  /** For cofactor Diffie-Hellman: accepts any point of the curve, and fixes h times that point. */
  default FixedPoint fixTimesCofactor(byte[] point) throws BadInputException {
    return fix(point);
  }

  /** A valid point, with whatever tables its engine keeps. */
  interface FixedPoint {
    byte[] multiply(Scalar k);
  }
}
