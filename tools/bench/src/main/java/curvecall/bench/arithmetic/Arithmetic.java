package curvecall.bench.arithmetic;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.engine.Engine;
import curvecall.crypto.engine.generic.BouncyCastleMultiplier;
import curvecall.crypto.group.Multiplier;
import curvecall.crypto.group.Scalar;
import java.util.Optional;
import java.util.Set;

/** The operations beyond {@link Multiplier} that the benchmarks time. */
public interface Arithmetic extends Multiplier {
  /** The window of the EW256357 paper's Table 1. */
  int PAPER_WIDTH = 4;

  /** The other engines offer only whole multiplications. */
  static boolean exists(Engine engine, Curve curve) {
    return !curve.xOnly()
        && Set.of(Engine.TUNED, Engine.BC_CUSTOM, Engine.GENERIC).contains(engine);
  }

  /**
   * Extends the engine's own multiplier, so that the inherited operations are the code of a call.
   */
  static Arithmetic of(Engine engine, Curve curve) {
    if (!exists(engine, curve)) {
      throw new IllegalArgumentException(engine.label());
    }
    return engine == Engine.TUNED
        ? new TunedArithmetic(curve)
        : new BouncyCastleArithmetic((BouncyCastleMultiplier) engine.multiplier(curve));
  }

  byte[] multiplyByPaperWindow(Scalar k, byte[] point) throws BadInputException;

  /** ofBase G + ofPoint P, for ECDSA's verification. Empty for the point at infinity. */
  Optional<byte[]> sumOfProducts(Scalar ofBase, Scalar ofPoint, byte[] point)
      throws BadInputException;

  /** Starts at 4P and adds 2P, so that neither point has the cheap z of 1. */
  Walk walk(byte[] point) throws BadInputException;

  /** Single steps in the engine's own coordinates, with no conversion to affine. */
  interface Walk {
    void add();

    void twice();

    byte[] position();
  }
}
