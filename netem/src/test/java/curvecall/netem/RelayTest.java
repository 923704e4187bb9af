package curvecall.netem;

import static org.junit.jupiter.api.Assertions.assertEquals;

import curvecall.io.system.NettySocket;
import curvecall.io.system.UdpSocket;
import curvecall.rtp.control.CallKey;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class RelayTest {
  private static final byte[] KEY = {1};
  private static final byte[] ANOTHER_KEY = {2};

  private static Relay.Direction clear() {
    Shape shape = new Shape(0, new long[] {0}, 0, 1, 0, 0, 0, 0, 0, 1, 0, 42, 6, 1000);
    return new Relay.Direction(new NetemModel(shape, new SplittableRandom(1)), new Tamperer(0, 0));
  }

  private static ByteBuf signed(byte[] key, int number) {
    return new CallKey(key).sign(Unpooled.buffer().writeByte(number));
  }

  /** A conference and a set-up run have several clients. */
  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void aStrangerNeitherTakesAClientsPlaceNorEntersItsLink(int clients) throws Exception {
    List<Relay.Models> models =
        Stream.generate(() -> new Relay.Models(clear(), clear())).limit(clients).toList();
    var anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    try (UdpSocket server = NettySocket.onLoopback();
        UdpSocket stranger = NettySocket.onLoopback();
        Relay relay = new Relay(anyPort, server.address(), KEY, models)) {
      server.listen((datagram, sender, arrivalNs) -> server.trySend(datagram, sender));
      for (InetSocketAddress link : relay.addresses()) {
        try (UdpSocket client = NettySocket.onLoopback()) {
          BlockingQueue<Integer> echoes = new LinkedBlockingQueue<>();
          client.listen((datagram, sender, arrivalNs) -> echoes.add((int) datagram.readByte()));
          stranger.send(Unpooled.EMPTY_BUFFER, link);
          stranger.send(Unpooled.buffer().writeByte(0x80).writeZero(171), link);
          stranger.send(signed(ANOTHER_KEY, 1), link);
          client.send(signed(KEY, 2), link);
          stranger.send(signed(KEY, 2), link); // a copy of the client's
          client.send(Unpooled.buffer().writeByte(3), link);
          assertEquals(List.of(2, 3), List.of(echoes.take(), echoes.take()));
        }
      }
      assertEquals(2L * clients, relay.finish().up().packets());
    }
  }
}
