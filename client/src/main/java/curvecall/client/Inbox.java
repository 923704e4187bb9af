package curvecall.client;

import curvecall.io.Clock;
import curvecall.io.UdpSocket;
import curvecall.rtp.packet.RtpPacket;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.net.InetSocketAddress;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** The stamping thread's whole job: sort each datagram into a queue, or count it. */
final class Inbox implements UdpSocket.Listener {
  /** A quarter of the heap. An opener this far behind is saturated anyway. */
  private static final long MAX_QUEUED_BYTES = 16 << 20;

  private static final int BOOKKEEPING_BYTES = 64;
  private static final int MAX_QUEUED_MESSAGES = 1024;
  private static final Arrival END = new Arrival(new byte[0], 0);

  private final InetSocketAddress server;
  private final Consumer<Arrival> tap;
  private final BlockingQueue<Arrival> media = new LinkedBlockingQueue<>();
  private final BlockingQueue<Arrival> control = new LinkedBlockingQueue<>(MAX_QUEUED_MESSAGES);
  private final AtomicLong queuedBytes = new AtomicLong();
  private final AtomicLong strangers = new AtomicLong();
  private final AtomicLong overflowed = new AtomicLong();
  private volatile long lastMediaNs = Clock.nowNs();

  /** The tap sees every datagram from the server. */
  Inbox(InetSocketAddress server, Consumer<Arrival> tap) {
    this.server = server;
    this.tap = tap;
  }

  @Override
  public void onDatagram(ByteBuf datagram, InetSocketAddress sender, long arrivalNs) {
    if (!sender.equals(server)) {
      strangers.incrementAndGet();
      return;
    }
    Arrival arrival = new Arrival(ByteBufUtil.getBytes(datagram), arrivalNs);
    if (RtpPacket.looksLikeRtp(datagram)) {
      lastMediaNs = arrivalNs;
      queueMedia(arrival);
    } else {
      // When full it drops the message, which the protocol survives like any loss.
      var unused = control.offer(arrival);
    }
    tap.accept(arrival);
  }

  private void queueMedia(Arrival arrival) {
    if (queuedBytes.get() > MAX_QUEUED_BYTES) {
      overflowed.incrementAndGet();
    } else {
      queuedBytes.addAndGet(cost(arrival));
      media.add(arrival);
    }
  }

  /** Waits for the next media packet; null after {@link #endMedia}. */
  Arrival takeMedia() throws InterruptedException {
    Arrival arrival = media.take();
    queuedBytes.addAndGet(-cost(arrival));
    return arrival.datagram().length == 0 ? null : arrival;
  }

  void endMedia() {
    media.add(END);
  }

  /** The next control message, or null at the deadline. */
  Arrival pollControl(long deadlineNs) throws InterruptedException {
    return control.poll(deadlineNs - Clock.nowNs(), TimeUnit.NANOSECONDS);
  }

  long lastMediaNs() {
    return lastMediaNs;
  }

  long strangers() {
    return strangers.get();
  }

  long overflowed() {
    return overflowed.get();
  }

  private static long cost(Arrival arrival) {
    return arrival.datagram().length + (long) BOOKKEEPING_BYTES;
  }
}
