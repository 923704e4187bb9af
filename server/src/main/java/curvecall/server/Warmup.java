package curvecall.server;

import curvecall.crypto.protection.Protection;
import curvecall.io.Clock;
import curvecall.io.DiskThread;
import curvecall.io.Health;
import curvecall.io.Runner;
import curvecall.io.Scratch;
import curvecall.io.UdpSocket;
import curvecall.rtp.packet.StreamDescription;
import java.security.SecureRandom;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * Runs the real sender on the real media, with throw-away keys, into a socket that nobody reads.
 */
final class Warmup {
  /** Long enough that the timer's spin loop runs too. */
  private static final long LEAD_NS = 5_000;

  private static final long IDLE_NS = 300_000;

  private Warmup() {}

  static void run(List<Protection> offered, Settings settings, Runner runner) throws Exception {
    for (Protection protection : offered) {
      protection.warmUp();
    }
    for (Settings.Media media : settings.media()) {
      rehearse(Protection.none(), Health.PLUMBING_WARMUP_PACKETS, media, settings, runner);
      for (Protection protection :
          offered.stream().flatMap(each -> each.warmupStages().stream()).toList()) {
        rehearse(protection, protection.warmupPackets(), media, settings, runner);
      }
    }
  }

  private static void rehearse(
      Protection protection, int packets, Settings.Media media, Settings settings, Runner runner)
      throws Exception {
    SecureRandom random = new SecureRandom();
    try (Scratch scratch = Scratch.create();
        UdpSocket sink = UdpSocket.onLoopback();
        DiskThread disk = new DiskThread()) {
      StreamDescription stream = StreamDescription.random(media.format(), random);
      Sender sender =
          new Sender(
              stream,
              protection.bothEnds(random).sealer(),
              sink,
              sink.address(),
              new Pacing(),
              disk,
              scratch.folder());
      BooleanSupplier more = () -> sender.packetsSent() < packets && !runner.wantsStop();
      while (more.getAsBoolean()) {
        try (MediaSource source = new MediaSource(media, protection, settings.mtu())) {
          for (var unit = source.next();
              !unit.isEmpty() && more.getAsBoolean();
              unit = source.next()) {
            if (settings.precompute()) {
              sender.precompute(unit.size(), Clock.nowNs() + IDLE_NS);
            }
            sender.send(unit, Clock.nowNs() + LEAD_NS);
          }
        }
      }
    }
  }
}
