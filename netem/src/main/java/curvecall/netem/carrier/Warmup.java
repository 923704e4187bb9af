package curvecall.netem.carrier;

import curvecall.io.system.Clock;
import curvecall.io.system.Health;
import curvecall.netem.LinkModel;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;

/** Carries packets between devices that are only in memory, to compile the carrier's code. */
final class Warmup {
  private static final int PACKET_BYTES = 200;
  private static final long GAP_NS = 20_000;

  private Warmup() {}

  static void run(boolean recorded) throws IOException, InterruptedException {
    List<LinkModel> models = curvecall.netem.Warmup.quickModels(recorded);
    try (Journal journal = new Journal(OutputStream.nullOutputStream(), PACKET_BYTES)) {
      Carrier carrier =
          new Carrier(talker(), talker(), models.get(0), models.get(1), journal, up -> {});
      for (Thread reader : carrier.start()) {
        reader.join();
      }
      var unused = carrier.finish();
    }
  }

  private static Carrier.Device talker() {
    ByteBuffer packets = ByteBuffer.allocate(Health.IO_WARMUP_PACKETS * PACKET_BYTES);
    for (int i = 0; i < Health.IO_WARMUP_PACKETS; i++) {
      int at = i * PACKET_BYTES;
      packets.put(at, (byte) 0x45).put(at + 9, (byte) 17); // IPv4, and UDP
      at += Ipv4.WITH_UDP_HEADER_BYTES;
      packets.put(at, (byte) (i % 8 == 0 ? 0 : 0x80)).putShort(at + 2, (short) i);
    }
    InputStream oneAtATime =
        new ByteArrayInputStream(packets.array()) {
          @Override
          public synchronized int read(byte[] bytes, int start, int length) {
            Clock.SYSTEM.park(GAP_NS);
            return super.read(bytes, start, PACKET_BYTES);
          }
        };
    return new Carrier.Device(oneAtATime, OutputStream.nullOutputStream());
  }
}
