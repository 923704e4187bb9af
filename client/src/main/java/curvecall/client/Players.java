package curvecall.client;

import curvecall.io.system.Address;
import curvecall.io.system.BoundedQueue;
import curvecall.io.system.Clock;
import curvecall.io.system.ControlPipe;
import curvecall.io.system.Event;
import curvecall.rtp.packet.StreamDescription;
import curvecall.rtp.packet.StreamOpener.Outcome;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.DatagramChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Passes opened packets on as plain RTP, from a thread of its own. */
final class Players {
  private static final int MAX_QUEUED_PACKETS = 4096;

  private final StreamDescription stream;
  private final Clock clock;
  private final ControlPipe pipe;
  private final BoundedQueue<Outcome> queue;
  private final AtomicLong dropped = new AtomicLong();
  private final Thread thread;

  record Forwarded(long dropped) implements Event {}

  Players(StreamDescription stream, List<Address> addresses, Clock clock, ControlPipe pipe) {
    this.stream = stream;
    this.clock = clock;
    this.pipe = pipe;
    this.queue = new BoundedQueue<>(clock, MAX_QUEUED_PACKETS, opened -> 1);
    this.thread = clock.start("forward", () -> run(addresses));
  }

  /** Never waits, so that a slow player cannot delay the call. */
  void add(Outcome opened) {
    if (!queue.offer(opened)) {
      dropped.incrementAndGet();
    }
  }

  private void run(List<Address> addresses) throws IOException {
    List<InetSocketAddress> players = new ArrayList<>();
    for (Address address : addresses) {
      players.add(address.resolve());
    }
    ByteBuf datagram = Unpooled.buffer();
    try (DatagramChannel socket = DatagramChannel.open()) {
      for (Outcome opened = queue.take(); opened != null; opened = queue.take()) {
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
  void finish() throws IOException {
    queue.close();
    clock.join(thread);
    pipe.send(new Forwarded(dropped.get()));
  }
}
