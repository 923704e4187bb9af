package curvecall.rtp.handshake;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.ephemeral.EphemeralCurves;
import curvecall.crypto.engine.Engine;
import curvecall.crypto.protection.Protection;
import curvecall.crypto.suite.KeyExchange;
import curvecall.crypto.suite.Opener;
import curvecall.rtp.handshake.Message.Accept;
import curvecall.rtp.handshake.Message.Round;
import curvecall.rtp.handshake.Message.Step;
import java.security.SecureRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The two ends of an ephemeral curve's handshake, joined by a line that may tamper. */
class HandshakeTest {
  private static final CallKey KEY = new CallKey(new byte[32]);

  private final SecureRandom random = new SecureRandom();
  private final Protection protection = Protection.named("ecies", "ephemeral", "generic");
  private final ClientHandshake client = new ClientHandshake(protection, "audio", random);

  HandshakeTest() throws BadInputException {}

  private KeyExchange.Answer converse(Step tampered) throws Exception {
    ServerHandshake.Line line =
        new ServerHandshake.Line() {
          private Round last;

          @Override
          public void say(Round round) {
            last = round;
          }

          @Override
          public byte[] hear(Step step) throws BadInputException {
            Round heard = overTheWire(last);
            Round answer = overTheWire(client.answer(heard).orElseThrow());
            assertTrue(client.answer(heard).isEmpty(), "a repeated round is not answered again");
            assertEquals(step, answer.step());
            return answer.content();
          }

          private Round overTheWire(Round sent) throws BadInputException {
            Round round = (Round) Messages.decode(Messages.encode(sent, KEY), KEY);
            if (round.step() == tampered) {
              round.content()[0] ^= 1;
            }
            return round;
          }
        };
    return ServerHandshake.answer(protection, client.hello(), 7, line, random);
  }

  @Test
  void bothEndsDeriveTheSameNewCurve() throws Exception {
    KeyExchange.Answer answer = converse(null);
    Opener opener = client.finish(new Accept(0, 7, null, answer.keyMaterial()));
    byte[] wire = answer.sealer().seal(new byte[12], 1, new byte[] {5});
    assertArrayEquals(new byte[] {5}, opener.open(new byte[12], 1, wire));
    Engine.GENERIC.group(EphemeralCurves.derive(client.seed(), false)).fix(answer.keyMaterial());
    assertThrows(
        BadInputException.class,
        () -> Engine.GENERIC.group(protection.curve()).fix(answer.keyMaterial()));
  }

  @ParameterizedTest
  @CsvSource({"CLIENT_REVEALS, client", "SERVER_REVEALS, server", "SERVER_COMMITS, server"})
  void aRevealThatDoesNotMatchItsCommitmentEndsTheCall(Step tampered, String cheat) {
    assertEquals(
        "the " + cheat + "'s seed does not match its commitment",
        assertThrows(BadInputException.class, () -> converse(tampered)).getMessage());
  }

  @Test
  void aServerCannotEchoTheClientsShareToZeroTheSeed() throws Exception {
    long nonce = client.hello().nonce();
    Round reveal =
        client
            .answer(new Round(nonce, Step.SERVER_COMMITS, client.hello().keyMaterial()))
            .orElseThrow();
    assertThrows(
        BadInputException.class,
        () -> client.answer(new Round(nonce, Step.SERVER_REVEALS, reveal.content())));
  }

  @Test
  void theClientRevealsNothingBeforeTheServerHasCommitted() throws Exception {
    assertTrue(
        client
            .answer(new Round(client.hello().nonce(), Step.SERVER_REVEALS, new byte[32]))
            .isEmpty());
    assertThrows(
        BadInputException.class, () -> client.finish(new Accept(0, 7, null, new byte[65])));
  }
}
