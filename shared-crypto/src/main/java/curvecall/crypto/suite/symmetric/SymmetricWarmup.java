package curvecall.crypto.suite.symmetric;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.curve.Group;
import curvecall.crypto.engine.Engine;
import curvecall.crypto.suite.KeyExchange;
import curvecall.crypto.suite.Opener;
import curvecall.crypto.suite.Warmup;
import java.security.SecureRandom;

/**
 * Warms up with many keys and every payload length, because the JVM discards compiled code when it
 * meets a branch that it has never seen taken. The many handshakes also warm up the curve's code.
 */
record SymmetricWarmup(KeyExchange keyExchange) implements Warmup {
  /**
   * Only the JIT's last tier uses the processor's AES, GHASH and SHA instructions, and a method
   * gets there after 15,000 calls or so. A voice call would need five minutes for that.
   */
  private static final int HOT_PACKETS = 90_000;

  private static final int LONGEST_PAYLOAD = 1400;
  private static final int HEADER_BYTES = 12;

  @Override
  public int packets(Engine engine) {
    return 6000;
  }

  @Override
  public void run(Curve curve, Engine engine, SecureRandom random) throws BadInputException {
    Group group = engine.group(curve);
    int calls = engine.warmupPackets() / 4;
    byte[] header = new byte[HEADER_BYTES];
    long seq = 0;
    for (int call = 0; call < calls; call++) {
      KeyExchange.Offer offer = keyExchange.offer(group, random);
      KeyExchange.Answer answer = keyExchange.answer(group, offer.keyMaterial(), header, random);
      Opener opener = offer.accept(answer.keyMaterial(), header);
      for (int i = 0; i < HOT_PACKETS / calls; i++, seq++) {
        byte[] payload = new byte[(int) (seq % LONGEST_PAYLOAD)];
        opener.open(header, seq, answer.sealer().seal(header, seq, payload));
      }
    }
  }
}
