package curvecall.server;

import curvecall.crypto.suite.Forwarding;
import curvecall.crypto.suite.Opener;
import curvecall.crypto.suite.Sealer;
import curvecall.io.stream.Demultiplexer.Arrival;
import curvecall.io.system.BoundedQueue;
import curvecall.io.system.Clock;
import curvecall.io.system.Health;
import curvecall.io.system.UdpSocket;
import curvecall.rtp.control.Topology;
import curvecall.rtp.packet.Route;
import curvecall.rtp.packet.RtpPacket;
import curvecall.rtp.packet.StreamDescription;
import curvecall.rtp.packet.StreamOpener;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A thread that passes the parties' media on. It takes a packet only from the party that its SSRC
 * names, and keeps nothing of it afterwards.
 */
final class ForwardingLoop implements Closeable {
  private static final long MAX_QUEUED_BYTES = 16 << 20;
  private static final long OBJECT_BYTES = 96;

  private final Topology topology;
  private final StreamDescription stream;
  private final Forwarding way;
  private final UdpSocket socket;
  private final Clock clock;
  private final Map<Integer, Party> parties = new ConcurrentSkipListMap<>();
  private final BoundedQueue<Waiting> queue;
  private final ByteBuf datagram = Unpooled.directBuffer(UdpSocket.MAX_DATAGRAM_BYTES);
  private final AtomicLong overflowed = new AtomicLong();
  private final Thread thread;
  private long received;
  private long opened;
  private long forwarded;
  private long rejected;
  private long busyNs;
  private long firstNs;
  private long lastNs;

  /** {@code busyMs} is the time spent on packets, and {@code spanMs} that from first to last. */
  record Counts(
      long packetsReceived,
      long packetsOpened,
      long packetsForwarded,
      long packetsRejected,
      long overflowed,
      double busyMs,
      double spanMs) {}

  /** The sealer and the opener are null unless the suite is hop by hop. */
  private record Party(int number, InetSocketAddress address, Sealer sealer, StreamOpener opener) {}

  private record Waiting(int from, Arrival arrival) {}

  ForwardingLoop(
      Topology topology, StreamDescription stream, Forwarding way, UdpSocket socket, Clock clock) {
    this.topology = topology;
    this.stream = stream;
    this.way = way;
    this.socket = socket;
    this.clock = clock;
    queue =
        new BoundedQueue<>(
            clock, MAX_QUEUED_BYTES, each -> each.arrival().datagram().length + OBJECT_BYTES);
    thread = clock.start("forward", this::run);
  }

  void add(int number, InetSocketAddress address, Sealer sealer, Opener opener) {
    StreamOpener spoken = opener == null ? null : new StreamOpener(spokenBy(number), opener);
    parties.put(number, new Party(number, address, sealer, spoken));
  }

  void remove(int number) {
    parties.remove(number);
  }

  private StreamDescription spokenBy(int party) {
    return new Route(party, Route.EVERYONE).stream(stream);
  }

  /** For the event loop. */
  void offer(int from, Arrival arrival) {
    if (!queue.offer(new Waiting(from, arrival))) {
      overflowed.incrementAndGet();
    }
  }

  private void run() {
    for (Waiting next = queue.take(); next != null; next = queue.take()) {
      long startNs = clock.nowNs();
      firstNs = received++ == 0 ? next.arrival().arrivalNs() : firstNs;
      Party speaker = parties.get(next.from());
      if (speaker != null && !forward(speaker, next.arrival().datagram())) {
        rejected++;
      }
      lastNs = clock.nowNs();
      busyNs += lastNs - startNs;
    }
  }

  /** Returns false for a packet that this party may not send. */
  private boolean forward(Party speaker, byte[] packet) {
    Route route =
        packet.length < RtpPacket.HEADER_BYTES ? null : Route.of(RtpPacket.ssrcOf(packet), stream);
    if (route == null
        || route.from() != speaker.number()
        || route.to() == speaker.number()
        || (route.to() == Route.EVERYONE) == (way == Forwarding.SEALED_FOR_EACH)) {
      return false;
    }
    if (way == Forwarding.HOP_BY_HOP) {
      return openAndSealAgain(speaker, packet);
    }
    datagram.clear().writeBytes(packet);
    if (way == Forwarding.SEALED_FOR_EACH) {
      send(parties.get(route.to()));
      return true;
    }
    for (Party listener : parties.values()) {
      if (hears(listener, speaker)) {
        send(listener);
      }
    }
    return true;
  }

  /** The opener lets each number through once, so no listener's key meets a nonce twice. */
  private boolean openAndSealAgain(Party speaker, byte[] packet) {
    StreamOpener.Outcome outcome = speaker.opener().open(Unpooled.wrappedBuffer(packet));
    if (outcome.media() == null) {
      return outcome.status() == StreamOpener.Status.DUPLICATE;
    }
    opened++;
    StreamDescription spoken = spokenBy(speaker.number());
    for (Party listener : parties.values()) {
      if (hears(listener, speaker)) {
        spoken.seal(listener.sealer(), outcome.seq(), outcome.media()).writeTo(datagram.clear());
        send(listener);
      }
    }
    return true;
  }

  private boolean hears(Party listener, Party speaker) {
    return listener.number() != speaker.number() && topology.listens(listener.number());
  }

  /** A listener that has left is null. */
  private void send(Party listener) {
    if (listener != null && socket.trySend(datagram, listener.address()) == null) {
      forwarded++;
    }
  }

  /** Valid after {@link #close}. */
  Counts counts() {
    return new Counts(
        received,
        opened,
        forwarded,
        rejected,
        overflowed.get(),
        busyNs / 1e6,
        (lastNs - firstNs) / 1e6);
  }

  Health healthSince(Health start) throws IOException {
    return start.sinceThen(firstNs, lastNs);
  }

  @Override
  public void close() throws IOException {
    queue.close();
    clock.join(thread);
  }
}
