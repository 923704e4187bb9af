package curvecall.netem;

import curvecall.io.system.ControlPipe;
import curvecall.io.system.Health;
import curvecall.io.system.NettySocket;
import curvecall.io.system.UdpSocket;
import curvecall.rtp.control.CallKey;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Sends packets both ways through a relay with a very short delay, to compile its code. */
public final class Warmup {
  private static final int IN_FLIGHT = 8;
  private static final long DELAY_NS = 20_000;
  private static final long FAST_BPS = 10_000_000_000L;

  private Warmup() {}

  static void run(ControlPipe pipe, boolean recorded) throws IOException, InterruptedException {
    Semaphore slots = new Semaphore(IN_FLIGHT);
    byte[] anyKey = new byte[1];
    try (UdpSocket client = NettySocket.onLoopback();
        UdpSocket server = NettySocket.onLoopback();
        Relay relay =
            new Relay(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                server.address(),
                anyKey,
                List.of(models(recorded)))) {
      client.listen((datagram, sender, arrivalNs) -> slots.release());
      server.listen((datagram, sender, arrivalNs) -> server.trySend(datagram, sender));
      // The first goes out as it was signed, which makes us the client.
      ByteBuf datagram = new CallKey(anyKey).sign(Unpooled.buffer().writeZero(200));
      for (int i = 0; i < Health.IO_WARMUP_PACKETS / 2 && !pipe.wantsStop(); i++) {
        var unused = slots.tryAcquire(1, TimeUnit.SECONDS);
        client.send(
            datagram.setByte(0, i % 8 == 0 ? 0 : 0x80).setShort(2, i), relay.addresses().get(0));
      }
      var unused = slots.tryAcquire(IN_FLIGHT, 1, TimeUnit.SECONDS);
    }
  }

  /** Of the kinds that a call will use: one for each direction. */
  public static List<LinkModel> quickModels(boolean recorded) {
    Relay.Models models = models(recorded);
    return List.of(models.down().model(), models.up().model());
  }

  private static Relay.Models models(boolean recorded) {
    return new Relay.Models(
        new Relay.Direction(
            model(recorded ? Warmup::chances : null, FAST_BPS), new Tamperer(0.5, 0)),
        new Relay.Direction(model(recorded ? Warmup::delays : null, 0), new Tamperer(0, 0)));
  }

  private static LinkModel model(Supplier<Schedule> schedules, long rateBps) {
    LinkModel netem = new NetemModel(quick(rateBps), new SplittableRandom(rateBps));
    return schedules == null ? netem : new RecordedModel(schedules, 0, netem);
  }

  private static Schedule chances() {
    return new Schedule.Chances(offHeap(DELAY_NS, 2 * DELAY_NS), 2 * DELAY_NS, 0, IN_FLIGHT * 2);
  }

  private static Schedule delays() {
    return new Schedule.Delays(offHeap(0, DELAY_NS, DELAY_NS, 0), 2 * DELAY_NS);
  }

  /** The same class of buffer as a mapped file gives. */
  private static LongBuffer offHeap(long... values) {
    ByteBuffer bytes = ByteBuffer.allocateDirect(Long.BYTES * values.length);
    LongBuffer longs = bytes.order(ByteOrder.LITTLE_ENDIAN).asLongBuffer().put(values);
    return longs.flip().asReadOnlyBuffer();
  }

  private static Shape quick(long rateBps) {
    long[] jitterNs = {0, DELAY_NS};
    return new Shape(
        DELAY_NS, jitterNs, 0.1, 0.1, 0, 0, 0, 0, 0, 0, rateBps, 0, 0, Integer.MAX_VALUE);
  }
}
