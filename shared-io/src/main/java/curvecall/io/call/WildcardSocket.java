package curvecall.io.call;

import curvecall.io.system.NettySocket;
import curvecall.io.system.UdpSocket;
import curvecall.rtp.control.CallKey;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Listens on all of the host's addresses, and answers each caller from the one that it dialled, as
 * a NAT or a firewall on the way demands. Java does not tell where a datagram was sent, so each
 * address has a socket. For the addresses that no interface lists, see {@link DialledSocket}.
 */
public final class WildcardSocket implements UdpSocket {
  /** Far more than can be in a call at once. */
  private static final int MOST_CALLERS = 1 << 16;

  private final NettySocket wildcard;
  private final List<UdpSocket> sockets = new ArrayList<>();
  private final CallKey key;
  private final Map<InetSocketAddress, UdpSocket> dialledBy =
      Collections.synchronizedMap(
          new LinkedHashMap<>(16, 0.75f, /* accessOrder= */ true) {
            @Override
            protected boolean removeEldestEntry(Map.Entry<InetSocketAddress, UdpSocket> eldest) {
              return size() > MOST_CALLERS;
            }
          });

  /** Only callers who have the key are remembered, so strangers cannot crowd them out. */
  public WildcardSocket(InetSocketAddress local, CallKey key) throws IOException {
    this(local, key, addressesOfInterfaces());
  }

  WildcardSocket(InetSocketAddress local, CallKey key, List<InetAddress> hosts) throws IOException {
    this.key = key;
    wildcard = new NettySocket(local);
    sockets.add(wildcard);
    for (InetAddress host : hosts) {
      try {
        sockets.add(wildcard.alsoOn(host));
      } catch (IOException e) {
        // An IPv6 address is listed before it can be bound. The wildcard takes its calls.
      }
    }
  }

  private static List<InetAddress> addressesOfInterfaces() throws IOException {
    return NetworkInterface.networkInterfaces()
        .flatMap(NetworkInterface::inetAddresses)
        .distinct()
        .toList();
  }

  @Override
  public void listen(Listener listener) {
    for (UdpSocket socket : sockets) {
      socket.listen(
          (datagram, sender, arrivalNs) -> {
            if (!socket.equals(dialledBy.get(sender)) && key.hasSigned(datagram)) {
              dialledBy.put(sender, socket);
            }
            listener.onDatagram(datagram, sender, arrivalNs);
          });
    }
  }

  @Override
  public void send(ByteBuf datagram, InetSocketAddress to) throws IOException {
    dialledBy.getOrDefault(to, wildcard).send(datagram, to);
  }

  @Override
  public long overflowed() throws IOException {
    long drops = 0;
    for (UdpSocket socket : sockets) {
      drops += socket.overflowed();
    }
    return drops;
  }

  @Override
  public InetSocketAddress address() {
    return wildcard.address();
  }

  @Override
  public void close() throws IOException {
    for (UdpSocket socket : sockets) {
      socket.close();
    }
  }
}
