package curvecall.calls;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.protection.Protection;
import curvecall.crypto.suite.InBandHandshake;
import curvecall.crypto.suite.KeyExchange;
import curvecall.crypto.suite.Suite;
import curvecall.crypto.suite.Warmup;

/** SRTP's packets under a handshake that the test supplies, to watch it or to slow it. */
final class StandInSuite extends Suite {
  private final Suite srtp;
  private final KeyExchange exchange;
  private final InBandHandshake inBand;

  private StandInSuite(Suite srtp, KeyExchange exchange, InBandHandshake inBand) {
    super(srtp.name(), srtp.curveUse(), srtp.description());
    this.srtp = srtp;
    this.exchange = exchange;
    this.inBand = inBand;
  }

  /** One of the two is null. */
  static Protection likeSrtp(KeyExchange exchange, InBandHandshake inBand)
      throws BadInputException {
    Protection real = Protection.named("srtp", "P-256", "generic");
    Suite suite = new StandInSuite(real.suite(), exchange, inBand);
    return new Protection(suite, real.curve(), real.engine());
  }

  @Override
  public KeyExchange keyExchange() {
    return exchange;
  }

  @Override
  public InBandHandshake inBandHandshake() {
    return inBand;
  }

  @Override
  public Warmup warmup() {
    return srtp.warmup();
  }

  @Override
  public int sealedLength(Curve curve, int plainLength) {
    return srtp.sealedLength(curve, plainLength);
  }
}
