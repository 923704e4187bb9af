package curvecall.netem.carrier;

import curvecall.io.system.Clock;
import curvecall.io.system.Health;
import curvecall.netem.DelayQueue;
import curvecall.netem.LinkModel;
import curvecall.netem.Relay;
import curvecall.netem.Sorter;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.List;

/** Carries IP packets between two programs' devices over one link, and journals each. */
final class Carrier {
  private static final Clock CLOCK = Clock.SYSTEM;
  private static final int LONGEST_PACKET = 65_535;

  private final DelayQueue queue = new DelayQueue(1);

  private final long cpuAtStartMs = Health.workCpuMs();
  private final Journal journal;
  private final Listener listener;
  private final Way down;
  private final Way up;
  private long packets;
  private Long firstMediaNs;
  private long lastDueNs = CLOCK.nowNs();
  private boolean closed;

  /** Each read and each write is one whole packet, as with a TUN device. */
  record Device(InputStream in, OutputStream out) {}

  interface Listener {
    void mediaBegan(boolean up) throws IOException;
  }

  Carrier(
      Device server,
      Device client,
      LinkModel downModel,
      LinkModel upModel,
      Journal journal,
      Listener listener) {
    this.journal = journal;
    this.listener = listener;
    down = new Way(false, server.in(), client.out(), downModel);
    up = new Way(true, client.in(), server.out(), upModel);
  }

  /** Returns the threads that read the two devices. They end when those do. */
  List<Thread> start() {
    return List.of(CLOCK.start("down", down::run), CLOCK.start("up", up::run));
  }

  private final class Way {
    final boolean isUp;
    final InputStream from;
    final OutputStream to;
    final LinkModel model;
    final Sorter sorter = new Sorter(new HashMap<>());
    final byte[] leaving = new byte[LONGEST_PACKET];
    boolean hasMedia;

    Way(boolean isUp, InputStream from, OutputStream to, LinkModel model) {
      this.isUp = isUp;
      this.from = from;
      this.to = to;
      this.model = model;
    }

    void run() throws IOException {
      byte[] bytes = new byte[LONGEST_PACKET];
      ByteBuf packet = Unpooled.wrappedBuffer(bytes);
      for (int length; (length = from.read(bytes)) > 0; ) {
        long nowNs = CLOCK.nowNs();
        if (offer(packet.setIndex(0, length), nowNs) && !hasMedia) {
          hasMedia = true;
          listener.mediaBegan(isUp);
        }
      }
    }

    /** Returns whether it was media. */
    boolean offer(ByteBuf packet, long nowNs) {
      ByteBuf rtp = Ipv4.rtpIn(packet);
      // Unlike our own control messages, all that a program sends shares one queue.
      Sorter.Kind kind = rtp == null ? Sorter.Kind.REQUEST : sorter.kindOf(rtp);
      boolean isMedia = rtp != null;
      synchronized (Carrier.this) {
        if (closed) {
          return false;
        }
        long number = packets++;
        if (isMedia && firstMediaNs == null) {
          firstMediaNs = nowNs;
        }
        journal.entered(number, isUp, nowNs, packet);
        model.offer(
            kind,
            packet.readableBytes() - Ipv4.WITH_UDP_HEADER_BYTES,
            nowNs,
            dueNs -> {
              lastDueNs = Math.max(lastDueNs, dueNs);
              queue.schedule(dueNs, isMedia, packet, copy -> deliver(number, copy));
            });
      }
      return isMedia;
    }

    boolean deliver(long number, ByteBuf packet) {
      int length = packet.readableBytes();
      packet.getBytes(packet.readerIndex(), leaving, 0, length);
      // Before the write, as the program that it wakes may take our core.
      long leftNs = CLOCK.nowNs();
      try {
        to.write(leaving, 0, length);
      } catch (IOException e) {
        return false;
      }
      journal.left(number, leftNs);
      return true;
    }
  }

  /** When the last of the packets that have entered so far will have left. */
  synchronized long lastDueNs() {
    return lastDueNs;
  }

  /** Takes no more packets, and drops those that are still on the link. */
  Relay.Counts finish() throws IOException {
    synchronized (this) {
      closed = true;
    }
    queue.close();
    DelayQueue.Stalls stalls = queue.stalls(firstMediaNs);
    return new Relay.Counts(
        down.model.counts(),
        up.model.counts(),
        0,
        0,
        queue.refused,
        stalls.longestMs(),
        stalls.all(),
        Health.workCpuMs() - cpuAtStartMs,
        List.of());
  }
}
