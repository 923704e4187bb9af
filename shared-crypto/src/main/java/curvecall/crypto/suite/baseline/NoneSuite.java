package curvecall.crypto.suite.baseline;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.engine.Engine;
import curvecall.crypto.suite.SuiteOptions;

/** No protection: the baseline that shows what the link and the testbed cost. */
public final class NoneSuite extends BaselineSuite {
  public NoneSuite(SuiteOptions options) throws BadInputException {
    super(options.name(), "Plain RTP, as a baseline. Protects nothing.");
  }

  @Override
  public byte[] seal(byte[] header, long seq, byte[] payload) {
    return payload;
  }

  @Override
  public byte[] open(byte[] header, long seq, byte[] sealed) {
    return sealed;
  }

  @Override
  public int warmupPackets(Engine engine) {
    return 0;
  }

  @Override
  public int sealedLength(Curve curve, int plainLength) {
    return plainLength;
  }
}
