package curvecall.io.call;

import curvecall.io.system.NettySocket;
import curvecall.io.system.UdpSocket;
import curvecall.rtp.control.CallKey;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.net.InetSocketAddress;

/**
 * A client's socket to one server. A server on all its host's addresses answers from another than
 * the one dialled if no interface lists that one, as with 127.0.0.2. Such answers are known by the
 * call key, and handed on as if they had come from the address dialled.
 */
public final class DialledSocket implements UdpSocket {
  private final UdpSocket socket;
  private final InetSocketAddress server;
  private final CallKey key;

  /** The event loop alone uses it. Null until the server has answered. */
  private InetSocketAddress answersFrom;

  public DialledSocket(InetSocketAddress server, byte[] callKey) throws IOException {
    this.socket = NettySocket.facing(server);
    this.server = server;
    this.key = new CallKey(callKey);
  }

  @Override
  public void listen(Listener listener) {
    socket.listen(
        (datagram, sender, arrivalNs) -> {
          // The address dialled always wins, so a replay from elsewhere cannot shut it out.
          if (sender.equals(server) || isFirstAnswer(datagram, sender)) {
            answersFrom = sender;
          }
          listener.onDatagram(datagram, sender.equals(answersFrom) ? server : sender, arrivalNs);
        });
  }

  private boolean isFirstAnswer(ByteBuf datagram, InetSocketAddress sender) {
    return answersFrom == null && sender.getPort() == server.getPort() && key.hasSigned(datagram);
  }

  @Override
  public void send(ByteBuf datagram, InetSocketAddress to) throws IOException {
    socket.send(datagram, to);
  }

  @Override
  public long overflowed() throws IOException {
    return socket.overflowed();
  }

  @Override
  public InetSocketAddress address() {
    return socket.address();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
