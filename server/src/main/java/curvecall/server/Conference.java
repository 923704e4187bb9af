package curvecall.server;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import curvecall.crypto.suite.Forwarding;
import curvecall.io.system.Clock;
import curvecall.io.system.Health;
import curvecall.io.system.Json;
import curvecall.rtp.handshake.CallKind;
import curvecall.rtp.handshake.Message.Notice;
import curvecall.rtp.handshake.Message.Phase;
import curvecall.rtp.handshake.Message.Topic;
import curvecall.rtp.packet.Route;
import curvecall.rtp.packet.StreamDescription;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * The calls that gave one conference id. It passes their key exchanges on, starts and ends them
 * together, and tells the others of a party that vanishes.
 */
final class Conference {
  private static final byte[] EMPTY = new byte[0];

  final StreamDescription stream;

  private final ServerCall.Context context;
  private final ServerOrder.Offer offer;
  private final String id;
  private final int parties;
  private final Clock clock;
  private final long joinByNs;
  private final ForwardingLoop forwarding;
  private final Map<Integer, ClientConnection> present = new TreeMap<>();
  private final List<Notice> forEveryone = new ArrayList<>();
  private final Set<Integer> admitted = new TreeSet<>();
  private final Set<Integer> ready = new TreeSet<>();
  private final Set<Integer> silent = new TreeSet<>(); // they will send no more
  private final Set<Integer> vanished = new TreeSet<>();
  private Health atStart;
  private long overflowedBefore;
  private boolean over;

  /** The content of forwarder.json. */
  record Summary(
      String callId,
      int parties,
      Set<Integer> vanished,
      @JsonUnwrapped ForwardingLoop.Counts counts,
      long socketOverflowed,
      Health health) {}

  Conference(ServerCall.Context context, ServerOrder.Offer offer, CallKind kind) {
    this.context = context;
    this.offer = offer;
    id = HexFormat.of().toHexDigits(kind.conference());
    parties = kind.parties();
    clock = context.threads().clock();
    joinByNs = clock.nowNs() + context.patienceNs();
    stream = StreamDescription.random(offer.format(), new SecureRandom());
    Forwarding way = offer.protection().suite().forwarding();
    forwarding = new ForwardingLoop(stream, way, context.socket(), clock);
  }

  /** Why that party cannot join, or null if it can. Each number is given out only once. */
  synchronized String obstacle(ServerOrder.Offer asked, CallKind kind) {
    if (!asked.equals(offer) || kind.parties() != parties) {
      return "the conference has other settings";
    }
    boolean taken = admitted.contains(kind.party());
    return taken || over ? "the conference has no place for party " + kind.party() : null;
  }

  /** On the event loop, before the call's own thread starts. */
  synchronized void admit(ClientConnection client) {
    admitted.add(partyOf(client));
    present.put(partyOf(client), client);
    client.passNoticesTo(this::pass);
    for (Notice notice : forEveryone) {
      client.post(notice.route(), notice.topic(), notice.content());
    }
  }

  synchronized boolean gaveUpOn(int party) {
    return vanished.contains(party);
  }

  synchronized boolean isOver() {
    return over;
  }

  /** Waits out one party's call, on that call's thread. Without keys, it has vanished. */
  void attend(ClientConnection client, ServerCall.Keys keys) throws IOException {
    int party = partyOf(client);
    if (client.hello.kind().setupOnly()) {
      client.await(() -> client.reached(Phase.BYE));
    } else if (keys != null && client.await(() -> client.reached(Phase.PLAY))) {
      forwarding.add(party, client.address, keys);
      client.passMediaTo(arrival -> forwarding.offer(party, arrival));
      mark(ready, party);
      if (client.await(() -> all(ready))) {
        start(client);
        client.expectMedia(offer.format());
        // Under supervision, a party that is not heard has played to its end all the same.
        if (client.await(client::hasSentItsLastPacket) || client.wantsMedia()) {
          mark(silent, party);
        }
        if (client.await(() -> all(silent))) {
          client.announceEnd(0);
          client.await(() -> client.reached(Phase.BYE));
        }
      }
    }
    client.passMediaTo(null);
    if (leave(client)) {
      finish();
    }
  }

  /** Gives up on the parties that have not come in time. Any call's event may prompt it. */
  synchronized void checkForAbsentees(long nowNs) {
    for (int party = 1; admitted.size() < parties && party <= parties; party++) {
      if (nowNs - joinByNs >= 0 && !admitted.contains(party)) {
        admitted.add(party);
        vanish(party);
      }
    }
  }

  private static int partyOf(ClientConnection client) {
    return client.hello.kind().party();
  }

  private synchronized void mark(Set<Integer> state, int party) {
    state.add(party);
  }

  private synchronized boolean all(Set<Integer> state) {
    return state.size() == parties;
  }

  /** The server does not read these. The connection has checked who they are from. */
  private synchronized void pass(Notice notice) {
    int to = notice.route().to();
    if (to == Route.EVERYONE && notice.topic() == Topic.OFFER) {
      tellEveryone(notice);
    } else if (notice.topic() == Topic.ANSWER && present.containsKey(to)) {
      present.get(to).post(notice.route(), notice.topic(), notice.content());
    }
  }

  private void tellEveryone(Notice notice) {
    forEveryone.add(notice);
    present.forEach(
        (party, client) -> {
          if (party != notice.route().from()) {
            client.post(notice.route(), notice.topic(), notice.content());
          }
        });
  }

  private synchronized void start(ClientConnection client) throws IOException {
    if (atStart == null) {
      overflowedBefore = context.socket().overflowed();
      atStart = Health.sample(context.warmupPackets(offer.protection()));
    }
    client.post(Topic.START, EMPTY);
  }

  /** Returns whether it was the last. A party that lasted to the end has not vanished. */
  private synchronized boolean leave(ClientConnection client) {
    int party = partyOf(client);
    forwarding.remove(party);
    present.remove(party);
    boolean lasted = context.settings().supervised() ? silent.contains(party) : all(silent);
    if (!lasted) {
      vanish(party);
    }
    over = present.isEmpty();
    return over;
  }

  private void vanish(int party) {
    vanished.add(party);
    ready.add(party);
    silent.add(party);
    tellEveryone(new Notice(0, new Route(party, Route.EVERYONE), Topic.GONE, EMPTY));
  }

  private void finish() throws IOException {
    forwarding.close();
    if (atStart != null) {
      Health health = forwarding.healthSince(atStart);
      long overflowed = context.socket().overflowed() - overflowedBefore;
      Path folder = Files.createDirectories(context.settings().folder().resolve(id));
      Json.write(
          folder.resolve("forwarder.json"),
          new Summary(id, parties, vanished, forwarding.counts(), overflowed, health));
    }
  }
}
