package curvecall.rtp.handshake;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.ephemeral.EphemeralCurves;
import curvecall.crypto.engine.Engine;
import curvecall.crypto.protection.Protection;
import curvecall.crypto.suite.Opener;
import curvecall.rtp.handshake.Message.Accept;
import curvecall.rtp.handshake.Message.Round;
import curvecall.rtp.handshake.Message.Step;
import java.security.SecureRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The two ends of an ephemeral curve's handshake, with one round perhaps altered on its way. */
class HandshakeTest {
  private static final CallKey KEY = new CallKey(new byte[32]);

  private final SecureRandom random = new SecureRandom();
  private final Protection protection = Protection.named("ecies", "ephemeral", "generic");
  private final ClientHandshake client =
      new ClientHandshake(protection, "audio", CallKind.ONE_WAY, random);
  private final ServerHandshake server =
      new ServerHandshake(protection, client.hello(), 7, null, random);

  HandshakeTest() throws BadInputException {}

  private Accept exchangeRounds(Step tampered) throws Exception {
    Message sent = server.answerHello();
    while (sent instanceof Round round) {
      Round received = overTheWire(round, tampered);
      Round answer = overTheWire(client.answer(received).orElseThrow(), tampered);
      assertTrue(client.answer(received).isEmpty(), "a repeated round is not answered again");
      assertEquals(server.awaited(), answer.step());
      sent = server.answerRound(answer.content());
    }
    assertNull(server.awaited());
    return (Accept) sent;
  }

  private static Round overTheWire(Round sent, Step tampered) throws BadInputException {
    Round round = (Round) Messages.decode(Messages.encode(sent, KEY), KEY);
    if (round.step() == tampered) {
      round.content()[0] ^= 1;
    }
    return round;
  }

  @Test
  void bothEndsDeriveTheSameNewCurve() throws Exception {
    Accept answer = exchangeRounds(null);
    Opener opener = client.finish(answer);
    byte[] wire = server.sealer().seal(new byte[12], 1, new byte[] {5});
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
        assertThrows(BadInputException.class, () -> exchangeRounds(tampered)).getMessage());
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
