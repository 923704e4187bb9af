package curvecall.client;

import curvecall.crypto.BadInputException;
import curvecall.crypto.protection.Protection;
import curvecall.crypto.suite.Forwarding;
import curvecall.crypto.suite.InBandHandshake;
import curvecall.crypto.suite.KeyExchange;
import curvecall.crypto.suite.Opener;
import curvecall.crypto.suite.Sealer;
import curvecall.io.call.Traffic;
import curvecall.io.stream.Slowdown;
import curvecall.io.system.Clock;
import curvecall.io.system.DiskWriter;
import curvecall.io.system.Failed;
import curvecall.rtp.handshake.CallKind;
import curvecall.rtp.handshake.CallKind.Flow;
import curvecall.rtp.handshake.ClientHandshake;
import curvecall.rtp.handshake.Message.Accept;
import curvecall.rtp.handshake.Message.KeyReport;
import curvecall.rtp.handshake.Message.Topic;
import curvecall.rtp.handshake.PartyKeys;
import curvecall.rtp.packet.Route;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import java.util.function.Predicate;

/** Agrees one call's keys, and logs how long that took and what it sent. */
final class CallSetup {
  private static final long UNKNOWN = -1;

  /** A party may have to wait until the server gives up on another. */
  private static final int PATIENCES_FOR_A_CONFERENCE = 3;

  private final ClientContext context;
  private final ServerConnection connection;
  private final CallKind kind;
  private final Protection protection;
  private final Clock clock;
  private final Slowdown slowdown;

  // The keys, by whom they are shared with. One sealer may serve Route.EVERYONE.
  final Map<Integer, Sealer> sealers = new LinkedHashMap<>();
  final Map<Integer, Opener> openers = new LinkedHashMap<>();

  private long handshakeNs = UNKNOWN;
  private long keysNs = UNKNOWN;
  private int flights;
  private KeyReport report;
  private boolean succeeded;

  CallSetup(ClientContext context, ServerConnection connection) {
    this.context = context;
    this.connection = connection;
    kind = connection.kind;
    protection = context.protection();
    clock = context.clock();
    slowdown = context.slowdown();
  }

  /** Returns once both ends have their keys. */
  Accept run() throws IOException, BadInputException {
    Accept accept = connection.awaitAccept();
    if (connection.dtls != null) {
      runDtls(accept);
    } else {
      handshakeNs = connection.helloNs + Math.max(connection.caller.cookieNs(), 0);
      flights = 2 * (1 + connection.roundsAnswered());
      if (kind.keysWithServer(protection)) {
        agreeWithServer(accept);
      } else {
        agreeWithParties();
      }
    }
    keysNs = clock.nowNs();
    if (kind.usesNotices(protection)) {
      connection.post(Route.SERVER, Topic.KEYED, new byte[0]);
      report = KeyReport.decode(awaitFromServer(Topic.KEYED));
    }
    if (connection.dtls != null) {
      connection.dtls.close();
    }
    succeeded = true;
    return accept;
  }

  private void runDtls(Accept accept) throws IOException {
    InBandHandshake inBand = protection.suite().inBandHandshake();
    int retryMs = connection.caller.retryMs();
    handshakeNs = clock.nowNs();
    InBandHandshake.Session session =
        connection.dtls.run(
            transport ->
                slowdown.between(
                    transport, to -> inBand.connect(accept.keyMaterial(), retryMs, to)),
            context.patienceNs());
    flights = connection.dtls.flights();
    connection.caller.onMedia(clock.nowNs());
    sealers.put(Route.SERVER, session.sealer());
    openers.put(Route.SERVER, session.opener());
  }

  private void agreeWithServer(Accept accept) throws IOException, BadInputException {
    ClientHandshake handshake = connection.handshake;
    openers.put(Route.SERVER, slowdown.of(() -> handshake.finish(accept)));
    if (kind.flow() != Flow.ONE_WAY) {
      byte[] offered = awaitFromServer(Topic.OFFER);
      KeyExchange.Answer answer = slowdown.of(() -> handshake.answerUplink(accept, offered));
      sealers.put(Route.SERVER, answer.sealer());
      connection.post(Route.SERVER, Topic.ANSWER, answer.keyMaterial());
      flights++;
    }
  }

  /** A party that vanishes meanwhile is left without keys. */
  private void agreeWithParties() throws IOException, BadInputException {
    PartyKeys keys = slowdown.of(() -> new PartyKeys(protection, kind, new SecureRandom()));
    connection.post(Route.EVERYONE, Topic.OFFER, keys.offer());
    Map<Integer, Sealer> answered = new HashMap<>();
    forEachOther(
        party -> connection.notices.content(new Route(party, Route.EVERYONE), Topic.OFFER),
        (party, offered) -> {
          KeyExchange.Answer answer = slowdown.of(() -> keys.answer(party, offered));
          answered.put(party, answer.sealer());
          connection.post(party, Topic.ANSWER, answer.keyMaterial());
        });
    forEachOther(
        party -> connection.notices.content(new Route(party, kind.party()), Topic.ANSWER),
        (party, answer) -> openers.put(party, slowdown.of(() -> keys.accept(party, answer))));
    boolean once = protection.suite().forwarding() == Forwarding.SEALED_ONCE;
    for (int party : kind.others()) {
      if (answered.containsKey(party)) {
        sealers.put(once ? Route.EVERYONE : party, answered.get(party));
      }
    }
    flights += 4; // an offer and an answer each cross two links
  }

  private interface Step {
    void take(int party, byte[] content) throws BadInputException;
  }

  /** Takes each other party's notice as it comes. */
  private void forEachOther(IntFunction<byte[]> notice, Step step)
      throws IOException, BadInputException {
    List<Integer> awaited = new ArrayList<>(kind.others());
    Predicate<Integer> settled =
        party ->
            notice.apply(party) != null
                || connection.notices.has(new Route(party, Route.EVERYONE), Topic.GONE);
    while (!awaited.isEmpty()) {
      awaitInTime(() -> awaited.stream().anyMatch(settled));
      Integer party = awaited.stream().filter(settled).findFirst().orElseThrow();
      awaited.remove(party);
      if (notice.apply(party) != null) {
        step.take(party, notice.apply(party));
        connection.catchUp(); // or a slow party with many keys to agree would seem to have gone
      }
    }
  }

  private byte[] awaitFromServer(Topic topic) throws IOException, BadInputException {
    awaitInTime(() -> connection.fromServer(topic) != null);
    return connection.fromServer(topic);
  }

  private void awaitInTime(BooleanSupplier condition) throws IOException, BadInputException {
    long limitNs =
        context.patienceNs() * (kind.flow() == Flow.CONFERENCE ? PATIENCES_FOR_A_CONFERENCE : 1);
    connection.await(() -> condition.getAsBoolean() || clock.nowNs() - handshakeNs > limitNs);
    if (!condition.getAsBoolean()) {
      throw new Failed.NoAnswerException(
          "the handshake did not end in %d s".formatted(limitNs / 1_000_000_000));
    }
  }

  /** For client.json: until the client had its keys, from the first hello or DTLS datagram. */
  double setupMs() {
    return (keysNs - (connection.dtls == null ? connection.helloNs : handshakeNs)) / 1e6;
  }

  /** At the call's end. The server of a one-way call reports nothing: it has its keys first. */
  void log(DiskWriter.Log setups) {
    Traffic sent = connection.keyTraffic;
    setups.rowEndingIn(
        succeeded ? "ok" : "failed",
        connection.helloNs,
        handshakeNs,
        keysNs,
        report == null ? UNKNOWN : report.keysNs(),
        flights,
        report == null ? UNKNOWN : sent.datagrams() + report.datagrams(),
        report == null ? UNKNOWN : sent.bytes() + report.bytes(),
        connection.caller.syncNs());
  }
}
