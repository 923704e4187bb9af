package curvecall.calls;

import static curvecall.calls.CallSetupTest.decoded;
import static curvecall.calls.MemoryCalls.MS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import curvecall.crypto.BadInputException;
import curvecall.crypto.protection.Protection;
import curvecall.crypto.protection.Suites;
import curvecall.crypto.suite.InBandHandshake;
import curvecall.crypto.suite.InBandHandshake.Session;
import curvecall.io.system.Csv;
import curvecall.rtp.control.Message;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** When handshakes send a datagram again. */
class HandshakeTimersTest {
  @TempDir Path folder;

  private MemoryCalls over(long roundTripMs, Protection protection) throws IOException {
    MemoryCalls calls = new MemoryCalls(folder);
    calls.offerSound(protection, 1);
    calls.link = (datagram, nowNs) -> List.of(roundTripMs * MS / 2);
    return calls;
  }

  @ParameterizedTest
  @CsvSource({"P-256, ONE_WAY, 2", "P-256, TWO_WAY, 4", "ephemeral, ONE_WAY, 6"})
  void aLongPathWithoutLossCarriesNoCopies(String curve, Flow flow, long datagrams)
      throws Exception {
    MemoryCalls calls = over(600, Protection.named("srtp", curve, "generic"));
    calls.flow = flow;
    assertEquals(
        List.of(datagrams), Csv.numbers(calls.shakeHands(1).resolve("setups.csv"), "datagrams"));
  }

  /** The first two cookies are lost too, which must not lengthen the round trip. */
  @ParameterizedTest
  @CsvSource({"10, 50", "80, 160", "600, 1200", "2000, 3000"})
  void aLostAcceptCostsTheFirstTimer(long roundTripMs, long timerMs) throws Exception {
    MemoryCalls calls = over(roundTripMs, Protection.named("srtp", "P-256", "generic"));
    int[] lost = new int[2];
    calls.network.tap =
        (datagram, from, to) -> {
          Message message = decoded(datagram);
          return !(message instanceof Message.Cookie && lost[0]++ < 2)
              && !(message instanceof Message.Accept && lost[1]++ < 1);
        };
    Path log = calls.call().folder().resolve("setups.csv");
    assertEquals(
        (timerMs + roundTripMs) * MS,
        Csv.numbers(log, "client_keys_ns").get(0) - Csv.numbers(log, "handshake_ns").get(0));
  }

  @Test
  void bothEndsGiveDtlsTwiceTheRoundTrip() throws Exception {
    InBandHandshake dtls = Suites.named("dtls-srtp:timer=9000").inBandHandshake();
    List<Integer> given = new ArrayList<>();
    InBandHandshake watched =
        new InBandHandshake() {
          @Override
          public byte[] fingerprint() {
            return dtls.fingerprint();
          }

          @Override
          public Session connect(byte[] peer, int retryMs, Transport path) throws IOException {
            given.add(retryMs);
            return dtls.connect(peer, retryMs, path);
          }

          @Override
          public Session accept(byte[] peer, int retryMs, Transport path) throws IOException {
            given.add(retryMs);
            return dtls.accept(peer, retryMs, path);
          }
        };
    assertNull(over(240, StandInSuite.likeSrtp(null, watched)).call().failure());
    assertEquals(List.of(480, 480), given);
  }

  /** The timers are long, because Bouncy Castle takes off what has passed on the real clock. */
  @ParameterizedTest
  @CsvSource({
    "dtls-srtp, 40000",
    "dtls-srtp:version=1.3:timer=rtt, 40000",
    "dtls-srtp:timer=20000, 20000"
  })
  void dtlsWaitsForThePathsTimerOrTheOptions(String suite, int timerMs) throws Exception {
    InBandHandshake dtls = Suites.named(suite).inBandHandshake();
    int[] waitedMs = new int[1];
    InBandHandshake.Transport silent =
        new InBandHandshake.Transport() {
          @Override
          public int mtu() {
            return 1200;
          }

          @Override
          public void send(byte[] datagram) {}

          @Override
          public byte[] receive(int waitMs) throws IOException {
            waitedMs[0] = waitMs;
            throw new InterruptedIOException();
          }
        };
    assertThrows(IOException.class, () -> dtls.connect(dtls.fingerprint(), 40_000, silent));
    assertTrue(waitedMs[0] > timerMs / 2 && waitedMs[0] <= timerMs, waitedMs[0] + " ms");
  }

  @Test
  void theTimerIsAWordOrANumber() throws Exception {
    assertEquals("dtls-srtp", Suites.named("dtls-srtp:timer=rtt").name());
    assertEquals("dtls-srtp:timer=400", Suites.named("dtls-srtp:timer=0400").name());
    assertEquals(
        "dtls-srtp has no timer '0'. Valid: rtt, 1 to 60000",
        assertThrows(BadInputException.class, () -> Suites.named("dtls-srtp:timer=0"))
            .getMessage());
  }
}
