package curvecall.io.system;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Sockets that pass datagrams in memory, on a stepped clock. */
public final class MemoryNetwork {
  private final SteppedClock clock;
  private final Link link;
  private final Map<InetSocketAddress, UdpSocket.Listener> listeners = new HashMap<>();
  private int nextPort = 1;

  public interface Link {
    /** The delay of each copy that arrives. It may alter the datagram, or throw to refuse it. */
    List<Long> delaysNs(ByteBuf datagram, long nowNs) throws IOException;
  }

  /** Sees each datagram before the link does. Returns whether it goes on. */
  public interface Tap {
    boolean pass(byte[] datagram, InetSocketAddress from, InetSocketAddress to);
  }

  public Tap tap = (datagram, from, to) -> true;

  public MemoryNetwork(SteppedClock clock, Link link) {
    this.clock = clock;
    this.link = link;
  }

  public UdpSocket open() {
    InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), nextPort++);
    return new UdpSocket() {
      @Override
      public void listen(Listener listener) {
        listeners.put(address, listener);
      }

      @Override
      public void send(ByteBuf datagram, InetSocketAddress to) throws IOException {
        if (!tap.pass(ByteBufUtil.getBytes(datagram), address, to)) {
          return;
        }
        ByteBuf copy = Unpooled.copiedBuffer(datagram);
        for (long delayNs : link.delaysNs(copy, clock.nowNs())) {
          clock.at(clock.nowNs() + delayNs, () -> deliver(copy.duplicate(), address, to));
        }
      }

      @Override
      public long overflowed() {
        return 0;
      }

      @Override
      public InetSocketAddress address() {
        return address;
      }

      @Override
      public void close() {
        listeners.remove(address);
      }
    };
  }

  /** Delivers it in a millisecond, past the tap and the link. */
  public void forge(byte[] datagram, InetSocketAddress from, InetSocketAddress to) {
    clock.at(clock.nowNs() + 1_000_000, () -> deliver(Unpooled.wrappedBuffer(datagram), from, to));
  }

  private void deliver(ByteBuf datagram, InetSocketAddress from, InetSocketAddress to) {
    if (listeners.containsKey(to)) {
      listeners.get(to).onDatagram(datagram, from, clock.nowNs());
    }
  }
}
