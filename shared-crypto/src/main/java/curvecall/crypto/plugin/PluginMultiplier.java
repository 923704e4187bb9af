package curvecall.crypto.plugin;

import static java.nio.charset.StandardCharsets.UTF_8;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.group.Multiplier;
import curvecall.crypto.group.Scalar;
import java.lang.ref.Reference;
import java.math.BigInteger;

/** A library's arithmetic on one curve. It keeps no tables for a peer's key. */
final class PluginMultiplier implements Multiplier {
  private final long library;
  private final long state;
  private final Curve curve;
  private final int pointBytes;

  PluginMultiplier(long library, Curve curve, String name) {
    long made = Calls.newEngine(library, name.getBytes(UTF_8));
    this.library = library;
    this.state = made;
    this.curve = curve;
    this.pointBytes = curve.pointBytes();
    Plugin.CLEANER.register(this, () -> Calls.freeEngine(library, made));
  }

  @Override
  public Curve curve() {
    return curve;
  }

  @Override
  public byte[] multiplyBase(Scalar k) {
    return product(k, null, true);
  }

  @Override
  public byte[] multiply(Scalar k, byte[] point) throws BadInputException {
    curve.checkEncoding(point);
    byte[] product = product(k, point, false);
    if (product == null) {
      throw curve.xOnly() ? curve.smallOrder() : curve.notOnCurve();
    }
    return curve.xOnly() ? curve.unlessInfinity(product) : product;
  }

  /** Any one product shows whether the point is valid. */
  @Override
  public FixedPoint fix(byte[] point) throws BadInputException {
    multiply(Scalar.of(curve, BigInteger.ONE), point);
    byte[] valid = point.clone();
    return k -> product(k, valid, true);
  }

  private byte[] product(Scalar k, byte[] point, boolean isValid) {
    byte[] scalar = curve.xOnly() ? k.encoded() : k.bytes();
    try {
      return Calls.multiply(library, state, scalar, scalar.length, point, pointBytes, isValid);
    } finally {
      Reference.reachabilityFence(this); // or the state could be freed while it is in use
    }
  }
}
