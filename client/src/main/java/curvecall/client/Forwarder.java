package curvecall.client;

import curvecall.io.Address;
import curvecall.io.Runner;
import curvecall.rtp.packet.StreamDescription;
import curvecall.rtp.packet.StreamOpener.Outcome;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.DatagramChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Passes opened packets on as plain RTP, from a thread of its own. It tells the runner what the
 * stream is, and the runner says where the players are once they are ready.
 */
final class Forwarder {
  private static final int MAX_QUEUED_PACKETS = 4096;
  private static final Outcome END = new Outcome(null, -1, null);

  private final StreamDescription stream;
  private final Runner runner;
  private final BlockingQueue<Outcome> queue = new ArrayBlockingQueue<>(MAX_QUEUED_PACKETS);
  private final AtomicLong dropped = new AtomicLong();
  private final Thread thread;
  private volatile boolean ready;

  record Players(List<Address> addresses) {}

  Forwarder(StreamDescription stream, Runner runner) throws IOException {
    this.stream = stream;
    this.runner = runner;
    runner.tell("stream", Call.StreamSummary.of(stream));
    this.thread = Runner.startDaemon("forward", this::run);
  }

  boolean ready() {
    return ready;
  }

  /** Never waits: a player's trouble must not touch the call. */
  void add(Outcome opened) {
    if (!queue.offer(opened)) {
      dropped.incrementAndGet();
    }
  }

  private void run() throws IOException, InterruptedException {
    List<InetSocketAddress> players = new ArrayList<>();
    for (Address address : runner.nextOrder(Players.class).addresses()) {
      players.add(address.resolve());
    }
    ByteBuf datagram = Unpooled.buffer();
    try (DatagramChannel socket = DatagramChannel.open()) {
      ready = true;
      for (Outcome opened = queue.take(); opened.media() != null; opened = queue.take()) {
        stream
            .seal((header, seq, plain) -> plain, opened.seq(), opened.media())
            .writeTo(datagram.clear());
        for (InetSocketAddress player : players) {
          try {
            socket.send(datagram.nioBuffer(), player);
          } catch (IOException e) {
            dropped.incrementAndGet();
          }
        }
      }
    }
  }

  /** Sends what is still queued. */
  void finish() throws IOException, InterruptedException {
    if (ready) {
      queue.put(END);
      thread.join();
      runner.tell("forwarded", Map.of("dropped", dropped.get()));
    }
  }
}
