package curvecall.rtp.handshake;

import static org.bouncycastle.util.Arrays.concatenate;

import curvecall.crypto.BadInputException;
import curvecall.crypto.protection.Protection;
import curvecall.crypto.suite.KeyExchange;
import curvecall.rtp.handshake.Message.Hello;
import curvecall.rtp.handshake.Message.Round;
import curvecall.rtp.handshake.Message.Step;
import java.io.IOException;
import java.security.SecureRandom;

/**
 * The server's side of {@link ClientHandshake}. It takes a seed and a key from a caller, never a
 * curve.
 */
public final class ServerHandshake {
  /** How the rounds reach the client. */
  public interface Line {
    void say(Round round) throws IOException;

    /** The content of the client's round of that step. Refuses if the client has gone. */
    byte[] hear(Step step) throws BadInputException;
  }

  private ServerHandshake() {}

  public static KeyExchange.Answer answer(
      Protection protection, Hello hello, long callId, Line line, SecureRandom random)
      throws BadInputException, IOException {
    if (!protection.ephemeral()) {
      return protection.answer(
          hello.keyMaterial(), Messages.context(hello, callId, new byte[0]), random);
    }
    SeedExchange exchange = new SeedExchange(SeedExchange.Role.SERVER, hello.nonce(), random);
    line.say(new Round(hello.nonce(), Step.SERVER_COMMITS, exchange.commitment()));
    byte[] seed = exchange.seed(hello.keyMaterial(), line.hear(Step.CLIENT_REVEALS));
    // Before deriving, so that the two ends do that at the same time.
    line.say(new Round(hello.nonce(), Step.SERVER_REVEALS, exchange.share()));
    Protection agreed = protection.onCurveFrom(seed);
    byte[] offered = line.hear(Step.CLIENT_OFFERS);
    byte[] rounds = concatenate(seed, offered);
    return agreed.answer(offered, Messages.context(hello, callId, rounds), random);
  }
}
