package curvecall.client;

import curvecall.crypto.protection.Protection;
import curvecall.io.stream.SendWarmup;
import curvecall.io.system.Health;
import curvecall.rtp.payload.MediaFormat;
import java.nio.file.Path;
import java.util.List;

/**
 * The client's first order, which holds for all its calls. The media are those that it may send.
 */
public record ClientOrder(
    byte[] callKey,
    Protection protection,
    List<Medium> media,
    boolean setupOnly,
    int mtu,
    boolean precompute,
    boolean pcap,
    boolean keylog,
    boolean warmup,
    double slowdown) {

  /** The client's copy of what the server offers under that name. */
  public record Medium(String name, MediaFormat format, Path packets, int maxPayload) {}

  Medium medium(String name) {
    return media.stream().filter(each -> each.name().equals(name)).findFirst().orElseThrow();
  }

  List<SendWarmup> sendWarmups() {
    return media.stream()
        .map(
            m ->
                new SendWarmup(
                    protection, m.name(), m.format(), m.packets(), m.maxPayload(), precompute))
        .toList();
  }

  Health sampleHealth() {
    return Health.sample(warmup ? protection.warmupPackets() : 0);
  }
}
