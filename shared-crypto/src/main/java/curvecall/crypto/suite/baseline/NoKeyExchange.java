package curvecall.crypto.suite.baseline;

import curvecall.crypto.curve.Group;
import curvecall.crypto.suite.KeyExchange;
import curvecall.crypto.suite.Opener;
import curvecall.crypto.suite.Sealer;
import java.security.SecureRandom;

/** Sends no key material, and gives every call the same sealer and opener. */
record NoKeyExchange(Sealer sealer, Opener opener) implements KeyExchange {
  @Override
  public Offer offer(Group group, SecureRandom random) {
    return new Offer(new byte[0], (answered, context) -> opener);
  }

  @Override
  public Answer answer(Group group, byte[] offered, byte[] context, SecureRandom random) {
    return new Answer(new byte[0], sealer);
  }
}
