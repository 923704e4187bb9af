package curvecall.crypto.suite.baseline;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.suite.Description;
import curvecall.crypto.suite.Description.Promise;
import curvecall.crypto.suite.Forwarding;
import curvecall.crypto.suite.KeyExchange;
import curvecall.crypto.suite.Suite;
import curvecall.crypto.suite.SuiteOptions;
import curvecall.crypto.suite.Warmup;
import java.util.List;

/** No protection: the baseline that shows what the link and the testbed cost. */
public final class NoneSuite extends Suite {
  public NoneSuite(SuiteOptions options) throws BadInputException {
    super(
        options.name(),
        CurveUse.NEVER,
        Description.of(
            "Plain RTP, as a baseline. Protects nothing.", null, Promise.NOTHING, List.of()));
  }

  @Override
  public KeyExchange keyExchange() {
    return new NoKeyExchange((header, seq, payload) -> payload, (header, seq, payload) -> payload);
  }

  @Override
  public Forwarding forwarding() {
    return Forwarding.SEALED_ONCE;
  }

  @Override
  public Warmup warmup() {
    return engine -> 0;
  }

  @Override
  public int sealedLength(Curve curve, int plainLength) {
    return plainLength;
  }
}
