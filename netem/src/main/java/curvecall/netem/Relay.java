package curvecall.netem;

import curvecall.io.system.Event;
import curvecall.io.system.NettySocket;
import curvecall.io.system.PauseMeter;
import curvecall.io.system.Pauses.Pause;
import curvecall.io.system.UdpSocket;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;

/** Passes datagrams between the server and the first client that sends, as two models decide. */
final class Relay implements AutoCloseable {
  private final UdpSocket clientSide;
  private final UdpSocket serverSide;
  private final DelayQueue queue = new DelayQueue();
  private final LinkModel down;
  private final LinkModel up;
  private volatile InetSocketAddress client;
  private volatile Long firstMediaNs;

  /** The last five measure the relay's own faults, to tell them from the link's loss and delay. */
  record Counts(
      LinkModel.Counts down,
      LinkModel.Counts up,
      long overflowed,
      long overflowedUp,
      long refused,
      double lateMaxMs,
      List<Pause> stalls)
      implements Event {}

  Relay(InetSocketAddress listen, InetSocketAddress server, LinkModel down, LinkModel up)
      throws IOException {
    this.down = down;
    this.up = up;
    clientSide = new NettySocket(listen);
    serverSide = NettySocket.facing(server);
    clientSide.listen(
        (datagram, sender, arrivalNs) -> {
          if (client == null) {
            client = sender;
          }
          if (sender.equals(client)) {
            pass(up, datagram, arrivalNs, serverSide, server);
          }
        });
    serverSide.listen(
        (datagram, sender, arrivalNs) -> {
          if (client != null && sender.equals(server)) {
            pass(down, datagram, arrivalNs, clientSide, client);
          }
        });
  }

  private void pass(
      LinkModel link, ByteBuf datagram, long arrivalNs, UdpSocket from, InetSocketAddress to) {
    // RTP's version bits; the relay reads nothing else.
    boolean isMedia =
        datagram.isReadable() && (datagram.getByte(datagram.readerIndex()) & 0xc0) == 0x80;
    if (isMedia && firstMediaNs == null) {
      firstMediaNs = arrivalNs;
    }
    link.offer(
        isMedia,
        datagram.readableBytes(),
        arrivalNs,
        dueNs -> queue.schedule(dueNs, isMedia, datagram, from, to));
  }

  InetSocketAddress address() {
    return clientSide.address();
  }

  /** Closes the relay, and reports what it did. */
  Counts finish() throws IOException {
    // Read before closing, because the kernel forgets a closed socket's drops.
    long overflowed = serverSide.overflowed();
    long overflowedUp = clientSide.overflowed();
    // And because what is still queued finds the sockets closed.
    long refused = queue.refused();
    close();
    // A pause makes arrival times late too, and then the datagrams seem to leave on time.
    List<Pause> stalls = new ArrayList<>();
    if (firstMediaNs != null) {
      stalls.addAll(PauseMeter.between(firstMediaNs, queue.lastMediaNs()));
    }
    long pauseNs = stalls.stream().mapToLong(Pause::lengthNs).max().orElse(0);
    double lateMaxMs = Math.max(pauseNs, queue.mostLateNs()) / 1e6;
    stalls.addAll(queue.lateness());
    return new Counts(
        down.counts(), up.counts(), overflowed, overflowedUp, refused, lateMaxMs, stalls);
  }

  @Override
  public void close() throws IOException {
    clientSide.close();
    serverSide.close();
    queue.close();
  }
}
