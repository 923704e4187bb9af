package curvecall.rtp.keying;

import curvecall.crypto.suite.Forwarding;
import curvecall.rtp.control.Topology;
import curvecall.rtp.packet.Route;
import java.util.List;

/**
 * With whom one end of a connection agrees keys. The peer is the other end, or {@link
 * Route#EVERYONE} where the parties agree theirs past the server, which then gets none.
 */
public record Legs(int self, int peer, List<Integer> sealsFor, List<Integer> opensFrom) {
  public static Legs ofParty(Topology topology, int party, Forwarding way) {
    if (goPastTheServer(topology, way)) {
      return new Legs(
          party, Route.EVERYONE, topology.listenersOf(party), topology.speakersTo(party));
    }
    return between(party, Route.SERVER, topology.speaks(party), topology.listens(party));
  }

  /** On its connection to that party. */
  public static Legs ofServer(Topology topology, int party, Forwarding way) {
    if (goPastTheServer(topology, way)) {
      return new Legs(Route.SERVER, Route.EVERYONE, List.of(), List.of());
    }
    return between(Route.SERVER, party, topology.listens(party), topology.speaks(party));
  }

  private static boolean goPastTheServer(Topology topology, Forwarding way) {
    return topology.hasForwarder() && way != Forwarding.HOP_BY_HOP;
  }

  private static Legs between(int self, int peer, boolean seals, boolean opens) {
    List<Integer> one = List.of(peer);
    return new Legs(self, peer, seals ? one : List.of(), opens ? one : List.of());
  }

  /** Whether this end dialled, and so speaks first. */
  boolean dialled() {
    return self != Route.SERVER;
  }

  public boolean arePastTheServer() {
    return peer == Route.EVERYONE;
  }
}
