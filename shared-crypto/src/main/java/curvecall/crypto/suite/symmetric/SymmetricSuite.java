package curvecall.crypto.suite.symmetric;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.curve.Group;
import curvecall.crypto.engine.Engine;
import curvecall.crypto.suite.DescribedSuite;
import curvecall.crypto.suite.Description.Promise;
import curvecall.crypto.suite.Opener;
import curvecall.crypto.suite.PacketCipher;
import curvecall.crypto.suite.primitives.EphemeralKey;
import java.security.SecureRandom;

/** A suite that uses the curve once, for the handshake's ECDHE, and AES from then on. */
public abstract class SymmetricSuite extends DescribedSuite {
  /**
   * Only the JIT's last tier uses the processor's AES, GHASH and SHA instructions, and a method
   * gets there after 15,000 calls or so. A voice call would need five minutes for that.
   */
  private static final int HOT_PACKETS = 90_000;

  private static final int LONGEST_WARMUP_PAYLOAD = 1400;
  private static final int HEADER_BYTES = 12;

  private final int overhead;

  public SymmetricSuite(String name, String description, int overhead) {
    super(name, description, Promise.UNDER_A_SHARED_KEY);
    this.overhead = overhead;
  }

  protected abstract PacketCipher keyed(byte[] callSecret);

  @Override
  public final int sealedLength(Curve curve, int plainLength) {
    return plainLength + overhead;
  }

  @Override
  public final boolean usesCurve() {
    return true;
  }

  @Override
  public final boolean packetsUseCurve() {
    return false;
  }

  @Override
  public final int warmupPackets(Engine engine) {
    return 6000;
  }

  /**
   * Many keys and every length, because the JVM throws compiled code away when it meets a branch
   * that it has not seen taken. The handshakes warm the curve, as ECIES's packets do.
   */
  @Override
  public final void warmUp(Curve curve, Engine engine, SecureRandom random)
      throws BadInputException {
    Group group = engine.group(curve);
    int calls = engine.warmupPackets() / 4;
    byte[] header = new byte[HEADER_BYTES];
    long seq = 0;
    for (int call = 0; call < calls; call++) {
      Offer offer = offer(group, random);
      Answer answer = answer(group, offer.keyMaterial(), header, random);
      Opener opener = offer.accept(answer.keyMaterial(), header);
      for (int i = 0; i < HOT_PACKETS / calls; i++, seq++) {
        byte[] payload = new byte[(int) (seq % LONGEST_WARMUP_PAYLOAD)];
        opener.open(header, seq, answer.sealer().seal(header, seq, payload));
      }
    }
  }

  @Override
  public final Offer offer(Group group, SecureRandom random) {
    EphemeralKey key = EphemeralKey.generate(group, random);
    return Offer.of(
        key.publicPoint(), (answered, context) -> keyed(key.callSecret(answered, context)));
  }

  @Override
  public final Answer answer(Group group, byte[] offered, byte[] context, SecureRandom random)
      throws BadInputException {
    EphemeralKey key = EphemeralKey.generate(group, random);
    return new Answer(key.publicPoint(), keyed(key.callSecret(offered, context)));
  }
}
