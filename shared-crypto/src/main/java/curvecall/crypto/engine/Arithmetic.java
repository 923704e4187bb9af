package curvecall.crypto.engine;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Group;
import curvecall.crypto.curve.Scalar;
import java.util.Optional;

/** The operations beyond {@link Group} that only the benchmarks need. */
public interface Arithmetic extends Group {
  /** The window of the EW256357 paper's Table 1. */
  int PAPER_WIDTH = 4;

  byte[] multiplyByPaperWindow(Scalar k, byte[] point) throws BadInputException;

  /** As ECDSA's verification needs it; empty for the point at infinity. */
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
