package curvecall.server;

import curvecall.rtp.control.Message.Hello;
import curvecall.rtp.control.Message.Notice;
import curvecall.rtp.control.Message.Phase;
import curvecall.rtp.control.Message.Request;
import curvecall.rtp.control.Topic;
import curvecall.rtp.control.Topology;
import curvecall.rtp.keying.Keys;
import curvecall.rtp.packet.Route;
import curvecall.rtp.packet.StreamDescription;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * The parties that gave one call id. It passes their key exchanges on, starts and ends them
 * together, and tells the others of a party that vanishes.
 */
final class Call {
  private final ServerContext context;
  private final ServerOrder.Offer offer;
  private final Request request;
  private final Topology topology;
  private final StreamDescription stream;
  private final Part part;
  private final long joinByNs;
  private final Map<Integer, ClientConnection> present = new TreeMap<>();
  private final List<Notice> forEveryone = new ArrayList<>();
  private final Set<Integer> admitted = new TreeSet<>();
  private final Set<Integer> ready = new TreeSet<>();
  private final Set<Integer> silent = new TreeSet<>(); // they will send no more
  private final Set<Integer> vanished = new TreeSet<>();
  private boolean over;

  Call(ServerContext context, ServerOrder.Offer offer, Request request) {
    this.context = context;
    this.offer = offer;
    this.request = request;
    topology = request.topology();
    joinByNs = context.clock().nowNs() + context.patienceNs();
    stream = StreamDescription.random(offer.medium().format(), new SecureRandom());
    part =
        topology.hasForwarder()
            ? new Forwarder(context, offer.protection(), request, stream)
            : new Peer(context, offer, request);
  }

  /** Why that party cannot join, or null if it can. Each number is given out only once. */
  synchronized String obstacle(Hello hello) {
    if (!hello.request().equals(request)) {
      return "the call has other settings";
    }
    boolean taken = admitted.contains(hello.party());
    return taken || over ? "the call has no place for party " + hello.party() : null;
  }

  /** On the event loop, before the party's own thread starts. */
  synchronized ClientConnection admit(Hello hello, InetSocketAddress address) {
    var client = new ClientConnection(context, hello, address, offer, stream, this::pass);
    admitted.add(hello.party());
    present.put(hello.party(), client);
    forEveryone.forEach(notice -> tell(client, notice));
    return client;
  }

  synchronized boolean gaveUpOn(int party) {
    return vanished.contains(party);
  }

  synchronized boolean isOver() {
    return over;
  }

  /** Waits out one party's connection, on its own thread. The last to leave ends the call. */
  Optional<Peer.CallEnded> attend(ClientConnection client) throws IOException {
    Keys keys = client.agreeKeysOrRefuse();
    if (keys != null && !topology.plays()) {
      client.await(() -> client.reached(Phase.BYE));
    } else if (keys != null && client.await(() -> client.reached(Phase.PLAY))) {
      part.join(client, keys);
      mark(ready, client.party());
      if (client.await(() -> all(ready))) {
        play(client);
      }
    }
    client.passMediaTo(null);
    return leave(client.party()) ? part.finish(vanished) : Optional.empty();
  }

  /** It returns after BYE, so that closing the logs cannot delay the last packets. */
  private void play(ClientConnection client) throws IOException {
    boolean speaks = topology.speaks(client.party());
    if (speaks) {
      client.tellToStart();
    }
    client.expectMedia(offer.medium().format());
    boolean whole = part.play(client) && (!speaks || client.awaitLastPacket());
    // The end is announced even if the media was cut short, as long as someone is there to hear it.
    if (whole || client.wantsMedia()) {
      mark(silent, client.party());
    }
    if (client.await(() -> all(silent))) {
      client.announceEnd(part.packetsSent());
      client.await(() -> client.reached(Phase.BYE));
    }
  }

  /** Gives up on the parties that have not come in time. Any party's message may prompt it. */
  synchronized void checkForAbsentees(long nowNs) {
    int parties = topology.parties();
    for (int party = 1; admitted.size() < parties && party <= parties; party++) {
      if (nowNs - joinByNs >= 0 && admitted.add(party)) {
        vanish(party);
      }
    }
  }

  private synchronized void mark(Set<Integer> state, int party) {
    state.add(party);
  }

  private synchronized boolean all(Set<Integer> state) {
    return state.size() == topology.parties();
  }

  /** The server does not read these. The connection has checked who they are from. */
  private synchronized void pass(Notice notice) {
    int to = notice.route().to();
    if (to == Route.EVERYONE && notice.topic() == Topic.OFFER) {
      tellEveryone(notice);
    } else if (notice.topic() == Topic.ANSWER && present.containsKey(to)) {
      present.get(to).pass(notice);
    }
  }

  private void tellEveryone(Notice notice) {
    forEveryone.add(notice);
    present.values().forEach(client -> tell(client, notice));
  }

  /** Only speakers answer offers. */
  private void tell(ClientConnection client, Notice notice) {
    boolean concerns = notice.topic() != Topic.OFFER || topology.speaks(client.party());
    if (concerns && client.party() != notice.route().from()) {
      client.pass(notice);
    }
  }

  /** Returns whether it was the last. A party that lasted to the end has not vanished. */
  private synchronized boolean leave(int party) {
    part.leave(party);
    present.remove(party);
    boolean lasted = context.options().supervised() ? silent.contains(party) : all(silent);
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
    tellEveryone(new Notice(0, 0, new Route(party, Route.EVERYONE), Topic.GONE, new byte[0]));
  }
}
