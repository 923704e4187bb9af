package curvecall.io.call;

import curvecall.crypto.BadInputException;
import curvecall.crypto.protection.Protection;
import curvecall.crypto.suite.InBandHandshake;
import curvecall.io.system.Clock;
import curvecall.rtp.handshake.CallKind;
import curvecall.rtp.handshake.ClientHandshake;
import curvecall.rtp.handshake.Message;
import curvecall.rtp.handshake.ServerHandshake;
import curvecall.rtp.packet.StreamDescription;
import curvecall.rtp.payload.MediaFormat;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.Arrays;

/** Runs both ends of a suite's handshake in memory, to compile its code and to find its cost. */
public final class HandshakeWarmup {
  private static final Clock CLOCK = Clock.SYSTEM;
  private static final int MOST_HANDSHAKES = 300;
  private static final long MOST_NS = 1_500_000_000L;
  private static final long LIMIT_NS = 60_000_000_000L;
  private static final int MTU = 1200;
  private static final int RETRY_MS = 1000;
  private static final int TIMED = 5;

  private HandshakeWarmup() {}

  /** Only for handshakes alone, and for DTLS, whose code no packet's warm-up runs. */
  public static void run(Protection protection, boolean setupOnly)
      throws IOException, BadInputException {
    if (!setupOnly && protection.suite().inBandHandshake() == null) {
      return;
    }
    long startNs = CLOCK.nowNs();
    for (int i = 0; i < MOST_HANDSHAKES && CLOCK.nowNs() - startNs < MOST_NS; i++) {
      once(protection);
    }
  }

  /** The median of a few handshakes' times. */
  public static long costNs(Protection protection) throws IOException, BadInputException {
    long[] costsNs = new long[TIMED];
    for (int i = 0; i < TIMED; i++) {
      long startNs = CLOCK.nowNs();
      once(protection);
      costsNs[i] = CLOCK.nowNs() - startNs;
    }
    Arrays.sort(costsNs);
    return costsNs[TIMED / 2];
  }

  private static void once(Protection protection) throws IOException, BadInputException {
    InBandHandshake inBand = protection.suite().inBandHandshake();
    if (inBand != null) {
      once(inBand);
      return;
    }
    SecureRandom random = new SecureRandom();
    MediaFormat format = new MediaFormat("PCMU", 8000, 1, 160, 160);
    var client = new ClientHandshake(protection, "audio", CallKind.ONE_WAY, random);
    var server =
        new ServerHandshake(
            protection, client.hello(), 0, StreamDescription.random(format, random), random);
    Message answer = server.answerHello();
    while (answer instanceof Message.Round round) {
      answer = server.answerRound(client.answer(round).orElseThrow().content());
    }
    client.finish((Message.Accept) answer);
  }

  private static void once(InBandHandshake inBand) throws IOException {
    DtlsChannel[] ends = new DtlsChannel[2];
    ends[0] = new DtlsChannel(CLOCK, MTU, datagram -> ends[1].add(datagram), () -> true);
    ends[1] = new DtlsChannel(CLOCK, MTU, datagram -> ends[0].add(datagram), () -> true);
    byte[] fingerprint = inBand.fingerprint();
    Thread server =
        CLOCK.start(
            "dtls", () -> ends[1].run(to -> inBand.accept(fingerprint, RETRY_MS, to), LIMIT_NS));
    ends[0].run(to -> inBand.connect(fingerprint, RETRY_MS, to), LIMIT_NS);
    CLOCK.join(server);
    ends[0].close();
    ends[1].close();
  }
}
