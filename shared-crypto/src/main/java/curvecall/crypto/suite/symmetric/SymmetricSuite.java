package curvecall.crypto.suite.symmetric;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.curve.Group;
import curvecall.crypto.suite.Algorithms;
import curvecall.crypto.suite.Description;
import curvecall.crypto.suite.Description.Promise;
import curvecall.crypto.suite.Forwarding;
import curvecall.crypto.suite.KeyExchange;
import curvecall.crypto.suite.PacketCipher;
import curvecall.crypto.suite.Suite;
import curvecall.crypto.suite.Warmup;
import curvecall.crypto.suite.primitives.EcdhKeyPair;
import java.security.SecureRandom;
import java.util.List;

/**
 * A suite that uses the curve once, for ECDH in the handshake, and a symmetric cipher after that.
 */
public abstract class SymmetricSuite extends Suite {
  private final int overhead;

  /** The overhead is the most bytes that sealing adds to a payload. */
  protected SymmetricSuite(
      String name, String summary, Algorithms algorithms, int overhead, List<String> weaknesses) {
    super(
        name,
        CurveUse.HANDSHAKE,
        Description.of(summary, algorithms, Promise.UNDER_A_SHARED_KEY, weaknesses));
    this.overhead = overhead;
  }

  /** Derives the packets' keys from the secret that the two ends agreed. */
  protected abstract PacketCipher keyed(byte[] callSecret);

  @Override
  public KeyExchange keyExchange() {
    return new KeyExchange() {
      @Override
      public Offer offer(Group group, SecureRandom random) {
        EcdhKeyPair key = EcdhKeyPair.generate(group, random);
        return new Offer(
            key.publicPoint(), (answered, context) -> keyed(key.callSecret(answered, context)));
      }

      @Override
      public Answer answer(Group group, byte[] offered, byte[] context, SecureRandom random)
          throws BadInputException {
        EcdhKeyPair key = EcdhKeyPair.generate(group, random);
        return new Answer(key.publicPoint(), keyed(key.callSecret(offered, context)));
      }
    };
  }

  @Override
  public Forwarding forwarding() {
    return Forwarding.HOP_BY_HOP;
  }

  @Override
  public Warmup warmup() {
    return new SymmetricWarmup(keyExchange());
  }

  @Override
  public int sealedLength(Curve curve, int plainLength) {
    return plainLength + overhead;
  }
}
