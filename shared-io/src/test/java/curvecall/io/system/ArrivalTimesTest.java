package curvecall.io.system;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class ArrivalTimesTest {
  private record Arrival(int length, long arrivalNs, long handledNs) {}

  /** The datagrams all wait at the socket before it starts to read. They shrink to 0 bytes. */
  private static List<Arrival> backlog(int count) throws Exception {
    BlockingQueue<Arrival> arrivals = new LinkedBlockingQueue<>();
    try (UdpSocket socket = NettySocket.onLoopback();
        DatagramSocket sender = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
      for (int length = count - 1; length >= 0; length--) {
        sender.send(new DatagramPacket(new byte[length], length, socket.address()));
      }
      socket.listen(
          (datagram, from, arrivalNs) ->
              arrivals.add(new Arrival(datagram.readableBytes(), arrivalNs, System.nanoTime())));
      List<Arrival> all = new ArrayList<>();
      while (all.size() < count) {
        all.add(arrivals.take());
      }
      return all;
    }
  }

  @Test
  void waitingDatagramsAreStampedAsTheyAreReadAndNotAsTheyAreHandled() throws Exception {
    List<Arrival> all = backlog(60);
    assertTrue(all.get(0).arrivalNs() < all.get(59).arrivalNs());
    assertTrue(all.get(59).arrivalNs() <= all.get(0).handledNs());
  }

  @Test
  void eachKeepsItsOwnStampThroughSeveralReads() throws Exception {
    long beforeNs = System.nanoTime();
    List<Arrival> all = backlog(150);
    for (int i = 0; i < all.size(); i++) {
      Arrival each = all.get(i);
      assertEquals(all.size() - 1 - i, each.length());
      assertTrue(beforeNs <= each.arrivalNs() && each.arrivalNs() <= each.handledNs());
      beforeNs = each.arrivalNs();
    }
  }
}
