package curvecall.crypto.suite.baseline;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.curve.Group;
import curvecall.crypto.engine.Engine;
import curvecall.crypto.suite.DescribedSuite;
import curvecall.crypto.suite.Description.Promise;
import curvecall.crypto.suite.SuiteOptions;
import java.security.SecureRandom;

/** No protection: the baseline that shows what the link and the testbed cost. */
public final class NoneSuite extends DescribedSuite {

  public NoneSuite(SuiteOptions options) throws BadInputException {
    super(options.name(), "Plain RTP, as a baseline. Protects nothing.", Promise.NOTHING);
  }

  @Override
  public int warmupPackets(Engine engine) {
    return 0;
  }

  @Override
  public boolean usesCurve() {
    return false;
  }

  @Override
  public int sealedLength(Curve curve, int plainLength) {
    return plainLength;
  }

  @Override
  public Offer offer(Group group, SecureRandom random) {
    return Offer.of(new byte[0], (answered, context) -> (header, seq, payload) -> payload);
  }

  @Override
  public Answer answer(Group group, byte[] offered, byte[] context, SecureRandom random) {
    return new Answer(new byte[0], (header, seq, payload) -> payload);
  }
}
