package curvecall.server;

import curvecall.crypto.suite.Sealer;
import curvecall.io.Clock;
import curvecall.io.DiskThread;
import curvecall.io.Health;
import curvecall.io.UdpSocket;
import curvecall.rtp.packet.RtpPacket;
import curvecall.rtp.packet.StreamDescription;
import curvecall.rtp.payload.MediaPacket;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;

/** The timed path of the server: wait for the media clock, seal, send, log. */
final class Sender {
  private static final String COLUMNS =
      "seq,rtp_timestamp,marker,plain_bytes,wire_bytes,due_ns,seal_start_ns,seal_end_ns";

  private final StreamDescription stream;
  private final Sealer sealer;
  private final UdpSocket socket;
  private final InetSocketAddress client;
  private final Pacing pacing;
  private final DiskThread.Log log;
  private final ByteBuf datagram = Unpooled.directBuffer(UdpSocket.MAX_DATAGRAM_BYTES);
  private long packetsSent;
  private long packetsPrecomputed;
  private long packetsRefused;
  private String lastRefusal;
  private long preparingNs;
  private long firstDueNs;
  private long lastSentNs;

  Sender(
      StreamDescription stream,
      Sealer sealer,
      UdpSocket socket,
      InetSocketAddress client,
      Pacing pacing,
      DiskThread disk,
      Path folder)
      throws IOException {
    this.stream = stream;
    this.sealer = sealer;
    this.socket = socket;
    this.client = client;
    this.pacing = pacing;
    this.log = disk.openLog(folder.resolve("sent.csv"), COLUMNS);
  }

  /**
   * Prepares keys for the next packets in the idle time before they are due. It leaves the first
   * third of that time to the client, which is still opening the last ones and may share our cores.
   */
  void precompute(int packets, long dueNs) {
    long nowNs = Clock.nowNs();
    pacing.waitUntil(nowNs + (dueNs - nowNs) / 3);
    // Twice the last one's cost is in hand, so that preparing does not make a packet late.
    long costNs = preparingNs;
    preparingNs /= 2; // one slow step must not switch it off for good
    for (long startNs = Clock.nowNs();
        dueNs - startNs > 2 * costNs && sealer.prepareOne(packets);
        startNs += costNs) {
      costNs = Clock.nowNs() - startNs;
      preparingNs = costNs;
      packetsPrecomputed++;
    }
  }

  /** A deadline that has passed is not moved, so a sender that falls behind shows it as delay. */
  void send(List<MediaPacket> packets, long dueNs) throws IOException {
    firstDueNs = packetsSent == 0 ? dueNs : firstDueNs;
    pacing.waitUntil(dueNs);
    for (MediaPacket packet : packets) {
      long seq = stream.firstSeq() + packetsSent;
      long sealStartNs = Clock.nowNs();
      RtpPacket wire = stream.seal(sealer, seq, packet);
      long sealEndNs = Clock.nowNs();
      wire.writeTo(datagram.clear());
      String refusal = socket.trySend(datagram, client);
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
    lastSentNs = Clock.nowNs();
  }

  Health healthSince(Health start) throws IOException {
    return start.sinceThen(firstDueNs, lastSentNs);
  }

  long packetsPrecomputed() {
    return packetsPrecomputed;
  }

  /** Those of the packets sent that this host's system would not take. They count as lost. */
  long packetsRefused() {
    return packetsRefused;
  }

  /** Null if there was none. */
  String lastRefusal() {
    return lastRefusal;
  }

  long packetsSent() {
    return packetsSent;
  }
}
