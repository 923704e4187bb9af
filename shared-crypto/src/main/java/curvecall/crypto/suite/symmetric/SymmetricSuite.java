package curvecall.crypto.suite.symmetric;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.engine.Engine;
import curvecall.crypto.group.Group;
import curvecall.crypto.suite.Algorithms;
import curvecall.crypto.suite.Description;
import curvecall.crypto.suite.Description.Promise;
import curvecall.crypto.suite.Forwarding;
import curvecall.crypto.suite.Opener;
import curvecall.crypto.suite.PacketCipher;
import curvecall.crypto.suite.Suite;
import curvecall.crypto.suite.Unit;
import curvecall.crypto.suite.primitives.EcdhKeyPair;
import java.security.SecureRandom;
import java.util.List;

/**
 * A suite that uses the curve once, for ECDH in the handshake, and a symmetric cipher after that.
 */
public abstract class SymmetricSuite extends Suite {
  /**
   * Only the JIT's last tier uses the processor's AES, GHASH and SHA instructions, and a method
   * gets there after 15,000 calls or so. A voice call would need five minutes for that.
   */
  private static final int HOT_PACKETS = 90_000;

  private static final int LONGEST_PAYLOAD = 1400;
  private static final int HEADER_BYTES = 12;

  private final int overhead;

  /** The overhead is the most bytes that sealing adds to a payload. */
  protected SymmetricSuite(
      String name,
      Unit unit,
      String summary,
      Algorithms algorithms,
      int overhead,
      List<String> weaknesses) {
    this(
        name,
        unit,
        Description.of(summary, algorithms, Promise.UNDER_A_SHARED_KEY, weaknesses),
        overhead);
  }

  SymmetricSuite(String name, Unit unit, Description description, int overhead) {
    super(name, CurveUse.HANDSHAKE, unit, description);
    this.overhead = overhead;
  }

  protected int hotPackets() {
    return HOT_PACKETS;
  }

  /** Derives the packets' keys from the secret that the two ends agreed. */
  protected abstract PacketCipher keyed(byte[] callSecret);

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

  @Override
  public Forwarding forwarding() {
    return Forwarding.HOP_BY_HOP;
  }

  @Override
  public int warmupPackets(Engine engine) {
    return 6000;
  }

  /**
   * Warms up with many keys and every payload length, because the JVM discards compiled code when
   * it meets a branch that it has never seen taken. The many handshakes also warm up the curve's
   * code.
   */
  @Override
  public void warmUp(Curve curve, Engine engine, SecureRandom random) throws BadInputException {
    Group group = engine.group(curve);
    int calls = engine.warmupPackets() / 4;
    byte[] header = new byte[HEADER_BYTES];
    long seq = 0;
    for (int call = 0; call < calls; call++) {
      Offer offer = offer(group, random);
      Answer answer = answer(group, offer.keyMaterial(), header, random);
      Opener opener = offer.accept(answer.keyMaterial(), header);
      for (int i = 0; i < hotPackets() / calls; i++, seq++) {
        byte[] payload = new byte[(int) (seq % LONGEST_PAYLOAD)];
        opener.open(header, seq, answer.sealer().seal(header, seq, payload));
      }
    }
  }

  @Override
  public int sealedLength(Curve curve, int plainLength) {
    return plainLength + overhead;
  }
}
