package curvecall.io.stream;

import curvecall.crypto.suite.Batch;
import curvecall.crypto.suite.Opener;
import curvecall.io.media.MediaSink;
import curvecall.io.stream.Demultiplexer.Arrival;
import curvecall.io.system.BoundedQueue;
import curvecall.io.system.Clock;
import curvecall.io.system.DiskWriter;
import curvecall.io.system.Health;
import curvecall.rtp.packet.StreamDescription;
import curvecall.rtp.packet.StreamOpener;
import curvecall.rtp.packet.StreamOpener.Outcome;
import curvecall.rtp.payload.MediaFormat;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** The timed path of a receiver, which a {@link ReceiveLoop} runs: take, open, log. */
public final class ReceiveStream {
  private static final String COLUMNS = "seq,arrival_ns,open_start_ns,open_end_ns,status";

  private final StreamDescription stream;
  private final StreamOpener opener;
  private final BoundedQueue<Arrival> arrivals;
  private final Clock clock;
  private final DiskWriter disk;
  private final DiskWriter.Log log;
  private final MediaSink sink;
  private final Consumer<Outcome> tap;
  private final CallThreads threads;
  private final ReceiveLoop loop;
  private final AtomicLong packetsOpened = new AtomicLong();
  private long highestSeq = -1;
  private long highestTick;
  private long firstArrivalNs;
  private long lastOpenedNs;
  private volatile Thread finisher;
  private volatile boolean finished;

  /** The tap sees each packet that opened, after its times are taken. */
  public ReceiveStream(
      StreamDescription stream,
      Opener opener,
      Demultiplexer input,
      CallThreads threads,
      DiskWriter disk,
      Path folder,
      Consumer<Outcome> tap)
      throws IOException {
    this.stream = stream;
    this.opener = new StreamOpener(stream, opener);
    this.arrivals = input.media;
    this.clock = threads.clock();
    this.disk = disk;
    this.log = disk.openLog(folder.resolve("received.csv"), COLUMNS);
    this.sink = MediaSink.create(folder, stream);
    this.tap = tap;
    this.threads = threads;
    this.loop = threads.receivers.take();
    input.announceMediaTo(() -> loop.addTurn(this));
  }

  /** The next packet. The one turn that finds none is that of {@link #finish}. */
  Batcher.Waiting take() {
    Arrival arrival = arrivals.remove();
    return arrival == null ? new End() : new Arrived(arrival);
  }

  private final class Arrived implements Batcher.Waiting {
    private final Arrival arrival;
    private StreamOpener.Pending packet;

    Arrived(Arrival arrival) {
      this.arrival = arrival;
    }

    @Override
    public boolean join(Batch batch) {
      packet = opener.parse(Unpooled.wrappedBuffer(arrival.datagram()));
      return packet.join(batch);
    }

    @Override
    public void complete(long startNs, long ownStartNs) {
      Outcome outcome = packet.open();
      record(arrival, outcome, startNs, clock.nowNs());
    }
  }

  private final class End implements Batcher.Waiting {
    @Override
    public boolean join(Batch batch) {
      return false;
    }

    @Override
    public void complete(long startNs, long ownStartNs) {
      finished = true;
      clock.unpark(finisher);
    }
  }

  private void record(Arrival arrival, Outcome outcome, long openStartNs, long openEndNs) {
    log.rowEndingIn(
        outcome.status().label(), outcome.seq(), arrival.arrivalNs(), openStartNs, openEndNs);
    if (outcome.media() != null) {
      tap.accept(outcome);
      firstArrivalNs = highestSeq < 0 ? arrival.arrivalNs() : firstArrivalNs;
      lastOpenedNs = openEndNs;
      highestSeq = Math.max(highestSeq, outcome.seq());
      // A timestamp from before the stream's start has wrapped round to beyond its end.
      if (outcome.media().tick() < stream.format().ticks()) {
        highestTick = Math.max(highestTick, outcome.media().tick());
      }
      packetsOpened.incrementAndGet();
      disk.submit(() -> sink.add(outcome.seq(), outcome.media()));
    }
  }

  /**
   * Opens what is still queued, when no more can arrive. The media file is whole once the disk
   * writer has closed.
   */
  public void finish() throws IOException {
    finisher = Thread.currentThread();
    loop.addTurn(this);
    while (!finished) {
      clock.park();
    }
    threads.receivers.release(loop);
    disk.submit(sink::close);
  }

  public long packetsOpened() {
    return packetsOpened.get();
  }

  /**
   * Whether the sender left out the end of the stream. Each packet that it sent after the last one
   * opened is taken to begin one more unit at the most. Valid after {@link #finish}.
   */
  public boolean endedEarly(long packetsAnnounced) {
    MediaFormat format = stream.format();
    long mostUnitsSent = packetsAnnounced;
    if (highestSeq >= 0) {
      long unit = Math.round(highestTick / format.ticksPerUnit());
      mostUnitsSent = unit + packetsAnnounced - (highestSeq - stream.firstSeq());
    }
    return format.tickOfUnit(mostUnitsSent) < format.ticks();
  }

  /** Valid after {@link #finish}. */
  public Health healthSince(Health start) throws IOException {
    return start.sinceThen(firstArrivalNs, lastOpenedNs);
  }

  public Long framesWritten() {
    return sink.framesWritten();
  }
}
