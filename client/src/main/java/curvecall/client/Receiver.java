package curvecall.client;

import curvecall.crypto.suite.Opener;
import curvecall.io.Clock;
import curvecall.io.DiskThread;
import curvecall.io.Health;
import curvecall.io.Runner;
import curvecall.rtp.packet.StreamDescription;
import curvecall.rtp.packet.StreamOpener;
import curvecall.rtp.payload.MediaFormat;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** The timed path of the client, on a thread of its own: take, open, log. */
final class Receiver {
  private static final String COLUMNS = "seq,arrival_ns,open_start_ns,open_end_ns,status";

  private final StreamDescription stream;
  private final Inbox inbox;
  private final StreamOpener opener;
  private final DiskThread disk;
  private final DiskThread.Log log;
  private final MediaFile file;
  private final Consumer<StreamOpener.Outcome> tap;
  private final Thread thread;
  private final AtomicLong packetsOpened = new AtomicLong();
  private StreamOpener.Outcome newest;
  private long firstArrivalNs;
  private long lastOpenedNs;

  /** The tap sees each packet that opened, after its times are taken. */
  Receiver(
      StreamDescription stream,
      Opener opener,
      Inbox inbox,
      DiskThread disk,
      Path folder,
      Consumer<StreamOpener.Outcome> tap)
      throws IOException {
    this.stream = stream;
    this.inbox = inbox;
    this.opener = new StreamOpener(stream, opener);
    this.disk = disk;
    this.log = disk.openLog(folder.resolve("received.csv"), COLUMNS);
    this.file =
        switch (stream.format().codec()) {
          case JPEG -> new MjpegFile(folder.resolve("received.mjpeg"), stream.firstSeq());
          case OPUS -> new OpusPackets(folder.resolve("received.packets"));
          case PCMU, PCMA, L16 -> new WavFile(folder.resolve("received.wav"), stream.format());
        };
    this.tap = tap;
    this.thread = Runner.startDaemon("open", this::run);
  }

  private void run() throws InterruptedException {
    for (Arrival arrival = inbox.takeMedia(); arrival != null; arrival = inbox.takeMedia()) {
      open(arrival);
    }
  }

  private void open(Arrival arrival) {
    long openStartNs = Clock.nowNs();
    StreamOpener.Outcome outcome = opener.open(Unpooled.wrappedBuffer(arrival.datagram()));
    long openEndNs = Clock.nowNs();
    log.rowEndingIn(
        outcome.status().label(), outcome.seq(), arrival.arrivalNs(), openStartNs, openEndNs);
    if (outcome.media() != null) {
      tap.accept(outcome);
      firstArrivalNs = newest == null ? arrival.arrivalNs() : firstArrivalNs;
      lastOpenedNs = openEndNs;
      newest = newest == null || outcome.seq() > newest.seq() ? outcome : newest;
      packetsOpened.incrementAndGet();
      disk.submit(() -> file.add(outcome.seq(), outcome.media()));
    }
  }

  /** Opens what is still queued. The media file is whole once the disk thread has closed. */
  void finish() throws InterruptedException {
    inbox.endMedia();
    thread.join();
    disk.submit(file::close);
  }

  long packetsOpened() {
    return packetsOpened.get();
  }

  /**
   * Whether the server left out part of the stream. Each packet that it sent after the newest one
   * opened can have begun one more frame at the most. Valid after {@link #finish}.
   */
  boolean endedEarly(long packetsAnnounced) {
    MediaFormat format = stream.format();
    long mostUnitsSent = packetsAnnounced;
    if (newest != null) {
      long unit = Math.round(newest.media().tick() / format.ticksPerUnit());
      mostUnitsSent = unit + packetsAnnounced - (newest.seq() - stream.firstSeq());
    }
    return format.tickOfUnit(mostUnitsSent) < format.ticks();
  }

  /** Valid after {@link #finish}. */
  Health healthSince(Health start) throws IOException {
    return start.sinceThen(firstArrivalNs, lastOpenedNs);
  }

  /** Null for audio. */
  Long framesWritten() {
    return file instanceof MjpegFile video ? video.framesWritten() : null;
  }
}
