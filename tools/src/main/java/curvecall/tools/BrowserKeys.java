package curvecall.tools;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.engine.Engine;
import curvecall.crypto.engine.jni.PointBytes;
import curvecall.crypto.group.Scalar;
import curvecall.crypto.group.ScalarFactor;
import java.security.SecureRandom;

/**
 * A curve and a receiver's key pair, as the C of group.h takes them in a browser. The points are on
 * the Weierstrass form. The private key is divided by the cofactor, unless it is for the ladder.
 */
public record BrowserKeys(
    byte[] description, byte[] basePoint, byte[] publicKey, byte[] privateKey) {

  static BrowserKeys fresh(Curve curve) throws BadInputException {
    return of(curve, Scalar.source(curve, new SecureRandom()).get());
  }

  public static BrowserKeys of(Curve curve, Scalar key) throws BadInputException {
    byte[] description = CurveCommands.describeNatively(curve);
    byte[] publicKey = Engine.defaultFor(curve).group(curve).generate(key);
    Scalar forTheC = curve.xOnly() ? key : ScalarFactor.overCofactor(curve).apply(key);
    PointBytes points = new PointBytes(curve);
    return new BrowserKeys(
        description,
        points.whole(curve.generator()).orElseThrow(),
        points.whole(publicKey).orElseThrow(),
        forTheC.bytes());
  }
}
