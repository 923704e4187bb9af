package curvecall.netem;

import curvecall.io.system.Event;
import curvecall.io.system.Health;
import curvecall.io.system.NettySocket;
import curvecall.io.system.Pauses.Pause;
import curvecall.io.system.UdpSocket;
import curvecall.rtp.control.CallKey;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.LongConsumer;

/**
 * Passes datagrams between the server and some clients. Each client has a link of its own: a port
 * that serves the first who sends it a datagram signed with the call key, and a model for each
 * direction.
 */
public final class Relay implements AutoCloseable {
  private final List<Link> links = new ArrayList<>();
  private final Map<Integer, Sorter.Seen> onTheFirstLink = new ConcurrentHashMap<>();
  private final DelayQueue queue;
  private final long cpuAtStartMs = Health.workCpuMs();
  private volatile Long firstMediaNs;

  /** Five of these measure the relay's own faults, to tell them from the link's loss and delay. */
  public record Counts(
      LinkModel.Counts down,
      LinkModel.Counts up,
      long overflowed,
      long overflowedUp,
      long refused,
      double lateMaxMs,
      List<Pause> stalls,
      long cpuMs,
      List<Tamperer.Tampered> tampered)
      implements Event {}

  record Direction(LinkModel model, Tamperer tamperer) {}

  record Models(Direction down, Direction up) {}

  private final class Link {
    final Models models;
    final UdpSocket clientSide;
    final UdpSocket serverSide;
    volatile InetSocketAddress client;

    Link(UdpSocket clientSide, InetSocketAddress server, CallKey key, Models models)
        throws IOException {
      this.models = models;
      this.clientSide = clientSide;
      serverSide = NettySocket.facing(server);
      Sorter up = new Sorter(onTheFirstLink);
      Sorter down = new Sorter(onTheFirstLink);
      clientSide.listen(
          (datagram, sender, arrivalNs) -> {
            if (client == null && key.hasSigned(datagram)) {
              client = sender;
            }
            if (sender.equals(client)) {
              pass(models.up(), up.kindOf(datagram), datagram, arrivalNs, serverSide, server);
            }
          });
      serverSide.listen(
          (datagram, sender, arrivalNs) -> {
            if (client != null && sender.equals(server)) {
              pass(models.down(), down.kindOf(datagram), datagram, arrivalNs, clientSide, client);
            }
          });
    }
  }

  Relay(InetSocketAddress listen, InetSocketAddress server, byte[] callKey, List<Models> models)
      throws IOException {
    boolean alone = models.size() == 1;
    queue = new DelayQueue(models.size());
    for (Models each : models) {
      UdpSocket clientSide = alone ? new NettySocket(listen) : NettySocket.oneOfMany(listen);
      links.add(new Link(clientSide, server, new CallKey(callKey), each));
    }
  }

  private void pass(
      Direction link,
      Sorter.Kind kind,
      ByteBuf datagram,
      long arrivalNs,
      UdpSocket from,
      InetSocketAddress to) {
    boolean isMedia = kind == Sorter.Kind.MEDIA || kind == Sorter.Kind.REPAIR;
    if (isMedia && firstMediaNs == null) {
      firstMediaNs = arrivalNs;
    }
    boolean altered = kind == Sorter.Kind.MEDIA && link.tamperer().tamper(datagram);
    LongConsumer deliver =
        dueNs -> {
          queue.schedule(dueNs, isMedia, datagram, copy -> from.trySend(copy, to) == null);
          if (altered) {
            link.tamperer().countDelivered(datagram);
          }
        };
    link.model().offer(kind, datagram.readableBytes(), arrivalNs, deliver);
  }

  /** Where each link's client must send. */
  List<InetSocketAddress> addresses() {
    return links.stream().map(link -> link.clientSide.address()).toList();
  }

  /** Closes the relay, and reports what it did on all its links together. */
  Counts finish() throws IOException {
    // Read before closing, because the kernel forgets a closed socket's drops.
    long overflowed = 0;
    long overflowedUp = 0;
    for (Link link : links) {
      overflowed += link.serverSide.overflowed();
      overflowedUp += link.clientSide.overflowed();
    }
    // And because what is still queued finds the sockets closed.
    long refused = queue.refused;
    close();
    DelayQueue.Stalls stalls = queue.stalls(firstMediaNs);
    return new Counts(
        total(Models::down),
        total(Models::up),
        overflowed,
        overflowedUp,
        refused,
        stalls.longestMs(),
        stalls.all(),
        Health.workCpuMs() - cpuAtStartMs,
        tampered());
  }

  private List<Tamperer.Tampered> tampered() {
    List<Tamperer.Tampered> streams = new ArrayList<>();
    for (int client = 1; client <= links.size(); client++) {
      Models models = links.get(client - 1).models;
      streams.addAll(models.down().tamperer().delivered(client));
      streams.addAll(models.up().tamperer().delivered(client));
    }
    return streams;
  }

  private LinkModel.Counts total(Function<Models, Direction> direction) {
    return links.stream()
        .map(link -> direction.apply(link.models).model().counts())
        .reduce(LinkModel.Counts::plus)
        .orElseThrow();
  }

  @Override
  public void close() throws IOException {
    for (Link link : links) {
      link.clientSide.close();
      link.serverSide.close();
    }
    queue.close();
  }
}
