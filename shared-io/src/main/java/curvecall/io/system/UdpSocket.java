package curvecall.io.system;

import io.netty.buffer.ByteBuf;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;

/** A UDP socket that notes the time as soon as it has read each datagram. */
public interface UdpSocket extends Closeable {
  int MAX_DATAGRAM_BYTES = 1 << 16;

  /** Runs on the event loop, so it must be quick. The buffer is valid only during the call. */
  interface Listener {
    void onDatagram(ByteBuf datagram, InetSocketAddress sender, long arrivalNs);
  }

  /** Starts reading. */
  void listen(Listener listener);

  /** Sends from the calling thread: a hand-off to the event loop would look like network delay. */
  void send(ByteBuf datagram, InetSocketAddress to) throws IOException;

  /**
   * For a sender that goes on when the system refuses one datagram, as it does while a route is
   * missing. Returns the system's reason, or null if the datagram went.
   */
  default String trySend(ByteBuf datagram, InetSocketAddress to) {
    try {
      send(datagram, to);
      return null;
    } catch (IOException e) {
      return Failed.of(e).message();
    }
  }

  /** Datagrams dropped by a full receive buffer, which must not count as loss on the link. */
  long overflowed() throws IOException;

  InetSocketAddress address();

  /** When this returns, the listener has run for the last time. */
  @Override
  void close() throws IOException;
}
