package curvecall.io.call;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import curvecall.io.system.NettySocket;
import curvecall.io.system.UdpSocket;
import curvecall.rtp.control.CallKey;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Only Linux takes all of 127.0.0.0/8 for its own. */
@EnabledOnOs(OS.LINUX)
@Timeout(120)
class OtherAddressesTest {
  private static final byte[] KEY = {1, 2, 3};

  private record Heard(int number, InetSocketAddress from) {}

  private static ByteBuf plain(int number) {
    return Unpooled.buffer().writeByte(number).writeZero(40);
  }

  private static ByteBuf signed(int number) {
    return new CallKey(KEY).sign(plain(number));
  }

  private static BlockingQueue<Heard> hear(UdpSocket socket) {
    BlockingQueue<Heard> heard = new LinkedBlockingQueue<>();
    socket.listen((datagram, from, arrivalNs) -> heard.add(new Heard(datagram.readByte(), from)));
    return heard;
  }

  private static UdpSocket at(String host, int port) throws IOException {
    return new NettySocket(new InetSocketAddress(host, port));
  }

  private static UdpSocket echoOn(String wildcard) throws IOException {
    UdpSocket server = new WildcardSocket(new InetSocketAddress(wildcard, 0), new CallKey(KEY));
    server.listen((datagram, from, arrivalNs) -> server.trySend(datagram, from));
    return server;
  }

  @ParameterizedTest
  @ValueSource(strings = {"0.0.0.0", "::"})
  void aServerOnAllAddressesIsHeardAtOneThatNoInterfaceLists(String wildcard) throws Exception {
    try (UdpSocket server = echoOn(wildcard)) {
      var dialled = new InetSocketAddress("127.0.0.2", server.address().getPort());
      try (UdpSocket client = new DialledSocket(dialled, KEY)) {
        BlockingQueue<Heard> heard = hear(client);
        client.send(signed(1), dialled);
        client.send(plain(2), dialled);
        assertEquals(new Heard(1, dialled), heard.take());
        assertEquals(new Heard(2, dialled), heard.take());
      }
    }
  }

  /** A firewall before the caller would let nothing else through. */
  @Test
  void eachCallerIsAnsweredFromTheAddressThatItDialled() throws Exception {
    var hosts = List.of(InetAddress.getByName("127.0.0.2"), InetAddress.getByName("127.0.0.3"));
    try (UdpSocket server = new WildcardSocket(new InetSocketAddress(0), new CallKey(KEY), hosts)) {
      server.listen((datagram, from, arrivalNs) -> server.trySend(datagram, from));
      for (InetAddress host : hosts) {
        var dialled = new InetSocketAddress(host, server.address().getPort());
        try (UdpSocket client = at("127.0.0.1", 0)) {
          BlockingQueue<Heard> heard = hear(client);
          client.send(signed(1), dialled);
          client.send(plain(2), dialled);
          assertEquals(new Heard(1, dialled), heard.take());
          assertEquals(new Heard(2, dialled), heard.take());
        }
      }
    }
  }

  @Test
  void thePortOfAServerOnAllAddressesStaysTaken() throws Exception {
    try (UdpSocket server = echoOn("0.0.0.0")) {
      int port = server.address().getPort();
      var again = new InetSocketAddress("0.0.0.0", port);
      assertThrows(IOException.class, () -> new WildcardSocket(again, new CallKey(KEY)));
      assertThrows(IOException.class, () -> at("127.0.0.1", port));
    }
  }

  @Test
  void neitherAStrangerNorAReplayTakesTheServersPlace() throws Exception {
    try (UdpSocket server = at("127.0.0.1", 0);
        UdpSocket stranger = at("127.0.0.3", server.address().getPort());
        UdpSocket client = new DialledSocket(server.address(), KEY)) {
      stranger.send(plain(1), client.address());
      stranger.send(signed(2), client.address());
      server.send(signed(3), client.address());
      stranger.send(signed(4), client.address());
      server.send(plain(5), client.address());
      BlockingQueue<Heard> heard = hear(client);
      // A stranger's datagram keeps its own address, by which the client counts and drops it.
      assertEquals(new Heard(1, stranger.address()), heard.take());
      assertEquals(new Heard(2, server.address()), heard.take());
      assertEquals(new Heard(3, server.address()), heard.take());
      assertEquals(new Heard(4, stranger.address()), heard.take());
      assertEquals(new Heard(5, server.address()), heard.take());
    }
  }
}
