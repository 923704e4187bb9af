package curvecall.netem;

import curvecall.io.system.ControlPipe;
import curvecall.io.system.Health;
import curvecall.io.system.NettySocket;
import curvecall.io.system.UdpSocket;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.SplittableRandom;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Sends packets both ways through a relay with a very short delay, to compile its code. */
final class Warmup {
  private static final int IN_FLIGHT = 8;
  private static final long DELAY_NS = 20_000;
  private static final long FAST_BPS = 10_000_000_000L;

  private Warmup() {}

  static void run(ControlPipe pipe) throws IOException, InterruptedException {
    Semaphore slots = new Semaphore(IN_FLIGHT);
    try (UdpSocket client = NettySocket.onLoopback();
        UdpSocket server = NettySocket.onLoopback();
        Relay relay =
            new Relay(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                server.address(),
                new NetemModel(quick(FAST_BPS), new SplittableRandom(0)),
                new NetemModel(quick(0), new SplittableRandom(1)))) {
      client.listen((datagram, sender, arrivalNs) -> slots.release());
      server.listen((datagram, sender, arrivalNs) -> server.trySend(datagram, sender));
      ByteBuf datagram = Unpooled.buffer().writeZero(200);
      for (int i = 0; i < Health.IO_WARMUP_PACKETS / 2 && !pipe.wantsStop(); i++) {
        var unused = slots.tryAcquire(1, TimeUnit.SECONDS);
        client.send(datagram.setByte(0, i % 8 == 0 ? 0 : 0x80), relay.address());
      }
      var unused = slots.tryAcquire(IN_FLIGHT, 1, TimeUnit.SECONDS);
    }
  }

  private static Shape quick(long rateBps) {
    long[] jitterNs = {0, DELAY_NS};
    return new Shape(
        DELAY_NS, jitterNs, 0.1, 0.1, 0, 0, 0, 0, 0, 0, rateBps, 0, 0, Integer.MAX_VALUE);
  }
}
