package curvecall.client;

import curvecall.crypto.protection.Protection;
import curvecall.io.endpoint.Medium;
import curvecall.io.endpoint.Options;
import java.util.List;

/**
 * The client's first order, which holds for all its calls. The media are those that it may send.
 */
public record ClientOrder(
    byte[] callKey,
    Protection protection,
    Options options,
    List<Medium> media,
    int mtu,
    boolean pcap) {
  /** Null if it has none to send. */
  Medium medium(String name) {
    return media.stream().filter(each -> each.name().equals(name)).findFirst().orElse(null);
  }
}
