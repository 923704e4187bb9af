package curvecall.rtp.keying;

import curvecall.crypto.BadInputException;
import curvecall.crypto.protection.Protection;
import curvecall.crypto.suite.InBandHandshake;
import java.io.IOException;

/** One end's part in agreeing a connection's keys. It does curve arithmetic, and waits. */
public interface KeyAgreement {
  static KeyAgreement of(Protection protection) {
    InBandHandshake inBand = protection.suite().inBandHandshake();
    return inBand == null ? new OfferAndAnswer(protection) : new InBand(inBand);
  }

  Keys agree(Legs legs, Signalling signalling) throws IOException, BadInputException;
}
