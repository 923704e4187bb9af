package curvecall.calls;

import static curvecall.calls.CallSetupTest.decoded;
import static curvecall.calls.MemoryCalls.MS;
import static curvecall.calls.MemoryCalls.checkOpened;
import static curvecall.calls.MemoryCalls.json;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import curvecall.calls.MemoryCalls.Call;
import curvecall.crypto.protection.Protection;
import curvecall.io.system.Csv;
import curvecall.io.system.Failed;
import curvecall.rtp.control.Message;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Calls whose link dies, for a while or for good. The server's patience is half the client's. */
class SilenceTest {
  private static final int PACKETS = 1000; // 20 s
  private static final int PARTY_2 = 3; // its port

  @TempDir Path folder;
  private MemoryCalls calls;

  private void offer(String suite, String curve, Flow flow) throws Exception {
    calls = new MemoryCalls(folder);
    calls.offerSound(Protection.named(suite, curve, "generic"), PACKETS);
    calls.flow = flow;
    calls.serverPatienceMs = MemoryCalls.PATIENCE_MS / 2;
  }

  private boolean isBetween(long fromMs, long untilMs) {
    return calls.clock.nowNs() >= fromMs * MS && calls.clock.nowNs() < untilMs * MS;
  }

  /** The link returns after the server has given up, and before the client would. */
  @ParameterizedTest
  @CsvSource({
    "P-256, ONE_WAY, 12",
    "P-256, ONE_WAY, 40",
    "P-256, ONE_WAY, 1000",
    "P-256, TWO_WAY, 17",
    "P-256, TWO_WAY, 1000",
    "ephemeral, ONE_WAY, 17"
  })
  void aCallThatTheServerGaveUpGetsNoAnswer(String curve, Flow flow, long fromMs) throws Exception {
    offer("srtp", curve, flow);
    calls.network.tap = (datagram, from, to) -> !isBetween(fromMs, fromMs + 7000);
    assertEquals(Failed.Code.NO_ANSWER, calls.call().failure().code());
  }

  @Test
  void aKeyExchangeThatNeverEndsGetsNoAnswer() throws Exception {
    offer("srtp", "P-256", Flow.TWO_WAY);
    calls.network.tap = (datagram, from, to) -> !(decoded(datagram) instanceof Message.Notice);
    assertEquals(
        new Failed(Failed.Code.NO_ANSWER, "the handshake did not end in 10 s"),
        calls.call().failure());
  }

  @Test
  void aHandshakeThatTheServerEndsTooLateHasFailed() throws Exception {
    offer("srtp", "P-256", Flow.TWO_WAY);
    calls.network.tap =
        (datagram, from, to) ->
            !(to.equals(calls.server)
                && decoded(datagram) instanceof Message.Notice
                && isBetween(0, 11_000));

    assertEquals(List.of("failed"), Csv.words(calls.shakeHands(1).resolve("setups.csv"), "status"));
  }

  @Test
  void aPartyThatJoinsTooLateIsAmongTheSilent() throws Exception {
    offer("srtp", "P-256", Flow.CONFERENCE);
    calls.network.tap = (datagram, from, to) -> from.getPort() != PARTY_2 || !isBetween(0, 7000);
    assertEquals("[2]", json(calls.confer(3).resolve("clients.json")).get("silent").toString());
  }

  @ParameterizedTest
  @CsvSource({
    "ONE_WAY, 14000, 400",
    "ONE_WAY, 600000, 90",
    "TWO_WAY, 14000, 400",
    "TWO_WAY, 600000, 90"
  })
  void aSupervisedCallPlaysToItsEnd(Flow flow, long untilMs, int opened) throws Exception {
    offer("srtp", "P-256", flow);
    calls.supervised = true;
    calls.network.tap = (datagram, from, to) -> !isBetween(2000, untilMs);
    Call call = calls.call();
    assertNull(call.failure());
    assertTrue(call.summary().get("completed").asBoolean());
    assertTrue(calls.ended().at("/summary/completed").asBoolean());
    Path server = calls.sent(call).getParent();
    assertEquals(opened, checkOpened(server, call.folder(), PACKETS), 2);
    if (flow == Flow.TWO_WAY) {
      Path up = call.folder().resolve("up");
      assertEquals(opened, checkOpened(up, server.resolve("up"), PACKETS), 2);
      assertTrue(json(up.resolve("sender.json")).get("completed").asBoolean());
    }
  }

  @Test
  void aSupervisedCallLosesNothingToADeadUplink() throws Exception {
    offer("srtp", "P-256", Flow.ONE_WAY);
    calls.supervised = true;
    calls.network.tap = (datagram, from, to) -> !to.equals(calls.server) || isBetween(0, 2000);
    Call call = calls.call();
    assertNull(call.failure());
    assertEquals(PACKETS, checkOpened(calls.sent(call).getParent(), call.folder(), PACKETS));
  }

  @ParameterizedTest
  @CsvSource({"14000, 400", "600000, 90"})
  void aSupervisedPartyThatIsCutOffHasNotVanished(long untilMs, int opened) throws Exception {
    offer("srtp", "P-256", Flow.CONFERENCE);
    calls.supervised = true;
    calls.network.tap =
        (datagram, from, to) ->
            !List.of(from.getPort(), to.getPort()).contains(PARTY_2) || !isBetween(2000, untilMs);
    Path trial = calls.confer(3);
    JsonNode clients = json(trial.resolve("clients.json"));
    assertEquals("{}", clients.get("failures").toString());
    assertEquals(
        "[]", json(calls.serverFile(clients, "forwarder.json")).get("vanished").toString());
    Path second = trial.resolve("party-2/to-all");
    Path third = trial.resolve("party-3/to-all");
    assertEquals(opened, checkOpened(second, trial.resolve("party-1/from-2"), PACKETS), 4);
    assertEquals(opened, checkOpened(third, trial.resolve("party-2/from-3"), PACKETS), 4);
    assertEquals(PACKETS, checkOpened(third, trial.resolve("party-1/from-3"), PACKETS));
  }
}
