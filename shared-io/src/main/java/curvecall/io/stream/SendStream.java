package curvecall.io.stream;

import curvecall.crypto.suite.Batch;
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

/** The timed path of a sender: seal, send, log. A {@link SendLoop} or a live source says when. */
public final class SendStream implements MediaSource.Output {
  private static final String COLUMNS =
      "seq,rtp_timestamp,marker,plain_bytes,wire_bytes,due_ns,seal_start_ns,seal_end_ns,"
          + "seal_work_ns";

  /** A stream starts this long after it is asked for, when the control traffic has passed. */
  private static final long LEAD_NS = 100_000_000;

  private final StreamDescription stream;
  private final Sealer sealer;
  private final boolean precompute;
  private final UdpSocket socket;
  private final InetSocketAddress peer;
  private final CallThreads threads;
  private final Clock clock;
  private ByteBuf liveDatagram;
  private DiskWriter.Log log;
  private Exception failure;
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
      CallThreads threads) {
    this.stream = stream;
    this.sealer = sealer;
    this.precompute = precompute;
    this.socket = socket;
    this.peer = peer;
    this.threads = threads;
    this.clock = threads.clock();
  }

  /** Must come before the first packet. */
  public void openLog(DiskWriter disk, Path folder) throws IOException {
    log = disk.openLog(folder.resolve("sent.csv"), COLUMNS);
  }

  @Override
  public boolean sendOnSchedule(MediaSource.Bursts bursts, BooleanSupplier wanted)
      throws IOException {
    long startNs = threads.pacing().begin(clock.nowNs() + LEAD_NS, stream.format().unitNs());
    try {
      return sendFrom(startNs, bursts, wanted);
    } finally {
      threads.pacing().end();
    }
  }

  boolean sendFrom(long startNs, MediaSource.Bursts bursts, BooleanSupplier wanted)
      throws IOException {
    SendLoop loop = threads.senders.take();
    boolean whole = loop.play(this, bursts, wanted, startNs);
    threads.senders.release(loop);
    throwAnyFailure();
    return whole;
  }

  /** A live source sends from its own thread, as a hand-off to the loop would add to the delay. */
  @Override
  public void send(List<MediaPacket> burst, long dueNs) throws IOException {
    if (liveDatagram == null) {
      liveDatagram = Unpooled.directBuffer(UdpSocket.MAX_DATAGRAM_BYTES);
    }
    Batcher batcher = new Batcher(clock);
    add(batcher, liveDatagram, burst, dueNs);
    batcher.flush();
    throwAnyFailure();
  }

  @Override
  public void precompute(int packets, long dueNs) {
    if (precompute) {
      clock.sleepUntil(whenToPrecompute(dueNs));
      precomputeNow(packets, dueNs);
    }
  }

  /**
   * Leaves the first third of the idle time to the receiver, which is still opening the last
   * packets and may share our cores. Without precomputing, this is the due time.
   */
  long whenToPrecompute(long dueNs) {
    return precompute ? dueNs - (dueNs - clock.nowNs()) * 2 / 3 : dueNs;
  }

  /** A step starts only if twice the last one's time is left, so that it makes no packet late. */
  void precomputeNow(int packets, long dueNs) {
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
  void add(Batcher batcher, ByteBuf datagram, List<MediaPacket> burst, long dueNs) {
    for (int i = 0; i < burst.size(); i++) {
      batcher.add(new Due(burst.get(i), dueNs, datagram));
    }
  }

  private final class Due implements Batcher.Waiting {
    private final MediaPacket packet;
    private final long dueNs;
    private final ByteBuf datagram;
    private Sealer joined;

    Due(MediaPacket packet, long dueNs, ByteBuf datagram) {
      this.packet = packet;
      this.dueNs = dueNs;
      this.datagram = datagram;
    }

    @Override
    public boolean join(Batch batch) {
      joined = sealer.joining(batch);
      return joined != null;
    }

    @Override
    public void complete(long startNs, long ownStartNs) {
      try {
        if (!hasFailed()) {
          sealAndSend(startNs, ownStartNs);
        }
      } catch (RuntimeException e) {
        fail(e);
      }
    }

    private void sealAndSend(long sealStartNs, long ownStartNs) {
      long seq = stream.firstSeq() + packetsSent;
      RtpPacket wire = stream.seal(joined == null ? sealer : joined, seq, packet);
      long sealEndNs = clock.nowNs();
      wire.writeTo(datagram.clear());
      String refusal = socket.trySend(datagram, peer);
      if (refusal != null) {
        packetsRefused++;
        lastRefusal = refusal;
      }
      firstDueNs = packetsSent++ == 0 ? dueNs : firstDueNs;
      lastSentNs = sealEndNs;
      log.row(
          seq,
          stream.timestamp(packet),
          packet.marker() ? 1 : 0,
          packet.payload().length,
          datagram.readableBytes(),
          dueNs,
          sealStartNs,
          sealEndNs,
          sealEndNs - ownStartNs);
    }
  }

  /** Ends this stream, and none of the others on its thread. */
  void fail(Exception cause) {
    failure = hasFailed() ? failure : cause;
  }

  boolean hasFailed() {
    return failure != null;
  }

  private void throwAnyFailure() throws IOException {
    if (failure instanceof IOException unreadable) {
      throw unreadable;
    }
    if (failure != null) {
      throw (RuntimeException) failure;
    }
  }

  public Health healthSince(Health start) throws IOException {
    return start.sinceThen(firstDueNs, lastSentNs);
  }

  public Counts counts() {
    return new Counts(packetsSent, packetsPrecomputed, packetsRefused, lastRefusal);
  }
}
