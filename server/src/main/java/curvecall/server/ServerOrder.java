package curvecall.server;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import curvecall.crypto.protection.Protection;
import curvecall.io.media.LiveSource;
import curvecall.io.media.MediaSource;
import curvecall.io.media.PacketFile;
import curvecall.io.stream.SendWarmup;
import curvecall.io.system.Address;
import curvecall.io.system.Clock;
import curvecall.rtp.handshake.CallKind.Flow;
import curvecall.rtp.packet.RtpPacket;
import curvecall.rtp.payload.MediaFormat;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The server's first order. Each call is logged in a folder of its own, under {@code folder}. It
 * takes {@code maxCalls} at once, and {@code totalCalls} in all unless that is null. It takes
 * one-way calls, and those of the given flow. With {@code setupOnly}, it warms up for handshakes
 * too. If {@code supervised}, the runner watches the clients, so no silence cuts media short.
 */
public record ServerOrder(
    Address listen,
    byte[] callKey,
    List<Offer> offers,
    Flow flow,
    boolean setupOnly,
    boolean precompute,
    boolean warmup,
    double slowdown,
    int maxCalls,
    @JsonSetter(nulls = Nulls.SET) Integer totalCalls,
    long patienceMs,
    boolean supervised,
    Path folder) {

  /** Makes equal protections one object, so that each makes its keys and warms up only once. */
  public ServerOrder {
    Map<List<String>, Protection> shared = new HashMap<>();
    offers = offers.stream().map(offer -> offer.sharing(shared)).toList();
  }

  List<Protection> protections() {
    return offers.stream().map(Offer::protection).distinct().toList();
  }

  /**
   * One medium under one protection. If there is a {@code capture} command, it gives a call's
   * media, which is cut to {@code maxPayload}, and the packet file serves only the warm-up.
   */
  public record Offer(
      Protection protection,
      String media,
      MediaFormat format,
      Path packets,
      List<String> capture,
      int maxPayload) {
    private Offer sharing(Map<List<String>, Protection> shared) {
      List<String> names =
          List.of(protection.suiteName(), protection.curveOnTheWire(), protection.engineName());
      Protection first = shared.computeIfAbsent(names, unused -> protection);
      return new Offer(first, media, format, packets, capture, maxPayload);
    }

    /** Of a suite that seals each packet, and always adds the same. */
    int mtu() {
      return RtpPacket.HEADER_BYTES + protection.sealedLength(maxPayload);
    }

    SendWarmup warmup(boolean precompute) {
      return new SendWarmup(protection, media, format, packets, maxPayload, precompute);
    }

    MediaSource open(Clock clock) throws IOException {
      return capture.isEmpty()
          ? new PacketFile(media, packets)
          : new LiveSource(capture, format, maxPayload, clock);
    }
  }
}
