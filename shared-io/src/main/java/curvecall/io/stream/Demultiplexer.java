package curvecall.io.stream;

import curvecall.io.system.BoundedQueue;
import curvecall.io.system.Clock;
import curvecall.io.system.UdpSocket;
import curvecall.rtp.packet.RtpPacket;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.net.InetSocketAddress;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** Sorts one peer's datagrams into media and control. The event loop does nothing else. */
public final class Demultiplexer implements UdpSocket.Listener {
  /** A quarter of the heap. A receiver this far behind is saturated anyway. */
  private static final long MAX_QUEUED_BYTES = 16 << 20;

  private static final long OBJECT_BYTES = 64;
  private static final int MAX_QUEUED_MESSAGES = 1024;

  final BoundedQueue<Arrival> media;
  private final BoundedQueue<Arrival> control;
  private final InetSocketAddress peer;
  private final Consumer<Arrival> tap;
  private final AtomicLong strangers = new AtomicLong();
  private final AtomicLong overflowed = new AtomicLong();
  private volatile long lastMediaNs;
  private Runnable onMedia;
  private int unannounced;

  public record Arrival(byte[] datagram, long arrivalNs) {}

  /** The tap sees every datagram from the peer. */
  public Demultiplexer(InetSocketAddress peer, Clock clock, Consumer<Arrival> tap) {
    this.peer = peer;
    this.tap = tap;
    media = new BoundedQueue<>(clock, MAX_QUEUED_BYTES, a -> a.datagram().length + OBJECT_BYTES);
    control = new BoundedQueue<>(clock, MAX_QUEUED_MESSAGES, a -> 1);
    lastMediaNs = clock.nowNs();
  }

  @Override
  public void onDatagram(ByteBuf datagram, InetSocketAddress sender, long arrivalNs) {
    if (!sender.equals(peer)) {
      strangers.incrementAndGet();
      return;
    }
    Arrival arrival = new Arrival(ByteBufUtil.getBytes(datagram), arrivalNs);
    if (RtpPacket.looksLikeRtp(datagram)) {
      lastMediaNs = arrivalNs;
      if (media.offer(arrival)) {
        announce();
      } else {
        overflowed.incrementAndGet();
      }
    } else {
      // A full queue drops the message, which the protocol survives like any loss.
      control.offer(arrival);
    }
    tap.accept(arrival);
  }

  /** It runs once for each packet that is queued in {@link #media}, the earlier ones included. */
  synchronized void announceMediaTo(Runnable listener) {
    for (onMedia = listener; unannounced > 0; unannounced--) {
      listener.run();
    }
  }

  private synchronized void announce() {
    if (onMedia == null) {
      unannounced++;
    } else {
      onMedia.run();
    }
  }

  /** The next control message, or null at the deadline. */
  public Arrival pollControl(long deadlineNs) {
    return control.poll(deadlineNs);
  }

  public long lastMediaNs() {
    return lastMediaNs;
  }

  /** Datagrams from any other address than the peer's. */
  public long strangers() {
    return strangers.get();
  }

  public long overflowed() {
    return overflowed.get();
  }
}
