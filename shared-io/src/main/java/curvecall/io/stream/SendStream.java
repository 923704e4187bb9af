package curvecall.io.stream;

import curvecall.crypto.suite.Sealer;
import curvecall.io.media.MediaSource;
import curvecall.io.system.Clock;
import curvecall.io.system.DiskWriter;
import curvecall.io.system.Health;
import curvecall.io.system.UdpSocket;
import curvecall.rtp.packet.RtpPacket;
import curvecall.rtp.packet.StreamDescription;
import curvecall.rtp.payload.MediaPacket;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BooleanSupplier;

/** The timed path of a sender: wait for the due time, seal, send, log. */
public final class SendStream implements MediaSource.Output {
  private static final String COLUMNS =
      "seq,rtp_timestamp,marker,plain_bytes,wire_bytes,due_ns,seal_start_ns,seal_end_ns";

  /** A stream starts this long after it is asked for, when the control traffic has passed. */
  private static final long LEAD_NS = 100_000_000;

  private final StreamDescription stream;
  private final Sealer sealer;
  private final boolean precompute;
  private final UdpSocket socket;
  private final InetSocketAddress peer;
  private final Pacing pacing;
  private final Clock clock;
  private final ByteBuf datagram = Unpooled.directBuffer(UdpSocket.MAX_DATAGRAM_BYTES);
  private DiskWriter.Log log;
  private boolean scheduled;
  private long packetsSent;
  private long packetsPrecomputed;
  private long packetsRefused;
  private String lastRefusal;
  private long precomputeCostNs;
  private long firstDueNs;
  private long lastSentNs;

  /** Packets that this host's system refused count as sent and lost. */
  public record Counts(
      long packetsSent, long packetsPrecomputed, long packetsRefused, String lastRefusal) {}

  public SendStream(
      StreamDescription stream,
      Sealer sealer,
      boolean precompute,
      UdpSocket socket,
      InetSocketAddress peer,
      Pacing pacing) {
    this.stream = stream;
    this.sealer = sealer;
    this.precompute = precompute;
    this.socket = socket;
    this.peer = peer;
    this.pacing = pacing;
    this.clock = pacing.clock;
  }

  /** Must come before the first packet. */
  public void openLog(DiskWriter disk, Path folder) throws IOException {
    log = disk.openLog(folder.resolve("sent.csv"), COLUMNS);
  }

  /** Returns whether the whole stream was sent. */
  public boolean play(MediaSource source, BooleanSupplier wanted) throws IOException {
    try {
      return source.play(this, wanted);
    } finally {
      if (scheduled) {
        pacing.end();
      }
    }
  }

  @Override
  public long scheduleStart() {
    scheduled = true;
    return pacing.begin(clock.nowNs() + LEAD_NS, stream.format().unitNs());
  }

  /**
   * Leaves the first third of the idle time to the receiver, which is still opening the last
   * packets and may share our cores.
   */
  @Override
  public void precompute(int packets, long dueNs) {
    if (!precompute) {
      return;
    }
    long nowNs = clock.nowNs();
    pacing.waitUntil(nowNs + (dueNs - nowNs) / 3);
    // A step starts only if twice the last one's time is left, so that it makes no packet late.
    long costNs = precomputeCostNs;
    precomputeCostNs /= 2; // so that one slow step cannot stop precomputing for good
    for (long startNs = clock.nowNs();
        dueNs - startNs > 2 * costNs && sealer.prepareOne(packets);
        startNs += costNs) {
      costNs = clock.nowNs() - startNs;
      precomputeCostNs = costNs;
      packetsPrecomputed++;
    }
  }

  /** A due time that has passed is not moved, so a sender that falls behind shows it as delay. */
  @Override
  public void send(List<MediaPacket> burst, long dueNs) {
    firstDueNs = packetsSent == 0 ? dueNs : firstDueNs;
    pacing.waitUntil(dueNs);
    for (MediaPacket packet : burst) {
      long seq = stream.firstSeq() + packetsSent;
      long sealStartNs = clock.nowNs();
      RtpPacket wire = stream.seal(sealer, seq, packet);
      long sealEndNs = clock.nowNs();
      wire.writeTo(datagram.clear());
      String refusal = socket.trySend(datagram, peer);
      if (refusal != null) {
        packetsRefused++;
        lastRefusal = refusal;
      }
      packetsSent++;
      log.row(
          seq,
          stream.timestamp(packet),
          packet.marker() ? 1 : 0,
          packet.payload().length,
          datagram.readableBytes(),
          dueNs,
          sealStartNs,
          sealEndNs);
    }
    lastSentNs = clock.nowNs();
  }

  public Health healthSince(Health start) throws IOException {
    return start.sinceThen(firstDueNs, lastSentNs);
  }

  public Counts counts() {
    return new Counts(packetsSent, packetsPrecomputed, packetsRefused, lastRefusal);
  }
}
