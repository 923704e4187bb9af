package curvecall.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import curvecall.crypto.BadInputException;
import curvecall.io.Clock;
import curvecall.io.Runner;
import curvecall.rtp.packet.RtpPacket;
import curvecall.rtp.payload.Codec;
import curvecall.rtp.payload.MediaFormat;
import curvecall.rtp.payload.MediaPacket;
import curvecall.rtp.payload.jpeg.JpegFragment;
import curvecall.rtp.payload.jpeg.JpegFrame;
import curvecall.rtp.payload.jpeg.JpegReader;
import io.netty.buffer.Unpooled;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/**
 * Media from a process that captures it: JPEG files, or audio as RTP in RFC 4571's frames. A packet
 * is due once it has been read. The reading thread never waits for the sender, so a sender that
 * falls behind shows it as delay.
 */
final class LiveSource {
  private static final long MAX_QUEUED_BYTES = 16 << 20;
  private static final int PACKET_BOOKKEEPING_BYTES = 128;
  private static final long POLL_MS = 20;
  private static final long PATIENCE_S = 10;

  /** Packets that are due together. None means the end. */
  private record Unit(List<MediaPacket> packets, long dueNs) {
    long bytes() {
      long bytes = 0;
      for (MediaPacket packet : packets) {
        bytes += packet.payload().length + PACKET_BOOKKEEPING_BYTES;
      }
      return bytes;
    }
  }

  private final MediaFormat format;
  private final int maxPayload;
  private final Process capture;
  private final DataInputStream in;
  private final JpegReader frames;
  private final BlockingQueue<Unit> units = new LinkedBlockingQueue<>();
  private final AtomicLong queuedBytes = new AtomicLong();
  private volatile String readFailure;
  private String failure;

  /** Starts the capture, which ends when its standard input closes, even if we are killed. */
  LiveSource(Settings.Media media, int maxPayload) throws IOException {
    this.format = media.format();
    this.maxPayload = maxPayload;
    this.capture = new ProcessBuilder(media.capture()).start();
    this.in = new DataInputStream(capture.getInputStream());
    this.frames = new JpegReader(in);
  }

  /** Returns whether the whole stream went. It then tells the capture to end. */
  boolean feed(Sender sender, boolean precompute, BooleanSupplier wanted)
      throws IOException, InterruptedException {
    Runner.startDaemon("capture", this::read);
    try {
      long lastDueNs = Clock.nowNs();
      while (wanted.getAsBoolean()) {
        Unit unit = units.poll(POLL_MS, TimeUnit.MILLISECONDS);
        if (unit == null) {
          if (Clock.nowNs() - lastDueNs > TimeUnit.SECONDS.toNanos(PATIENCE_S)) {
            failure = "gave nothing for " + PATIENCE_S + " s";
            return false;
          }
        } else if (unit.packets().isEmpty()) {
          failure = readFailure;
          return failure == null;
        } else {
          lastDueNs = unit.dueNs();
          sender.send(unit.packets(), lastDueNs);
          queuedBytes.addAndGet(-unit.bytes());
          if (precompute && units.isEmpty()) {
            sender.precompute(
                unit.packets().size(), lastDueNs + format.nanosAt(format.tickOfUnit(1)));
          }
        }
      }
      return false;
    } finally {
      capture.getOutputStream().close();
    }
  }

  /** Why {@link #feed} stopped early, if the source was the cause. */
  Optional<String> failure() {
    return Optional.ofNullable(failure);
  }

  private void read() throws IOException {
    long tick = 0;
    try {
      for (long index = 0; (tick = format.tickOfUnit(index)) < format.ticks(); index++) {
        List<MediaPacket> packets = format.codec() == Codec.JPEG ? frame(tick) : sound(tick);
        Unit unit = new Unit(packets, Clock.nowNs());
        if (queuedBytes.addAndGet(unit.bytes()) > MAX_QUEUED_BYTES) {
          throw new BadInputException("more than the sender could keep up with");
        }
        units.add(unit);
      }
    } catch (IOException e) {
      String said = new String(capture.getErrorStream().readAllBytes(), UTF_8).strip();
      String when = "after %.2f s".formatted((double) tick / format.clockRate());
      readFailure = said.isEmpty() ? "ended " + when : "failed " + when + ": " + said;
    } catch (BadInputException e) {
      readFailure = "gave " + e.getMessage();
    }
    units.add(new Unit(List.of(), 0));
    in.close(); // or the capture would block on a full pipe, and hold its device longer
  }

  private List<MediaPacket> frame(long tick) throws IOException, BadInputException {
    JpegFrame frame = frames.next();
    if (frame == null) {
      throw new EOFException();
    }
    return JpegFragment.split(frame, tick, maxPayload);
  }

  private List<MediaPacket> sound(long tick) throws IOException, BadInputException {
    byte[] payload = RtpPacket.parse(Unpooled.wrappedBuffer(MediaSource.readFramed(in))).payload();
    if (payload.length > maxPayload) {
      throw new BadInputException("a packet of " + payload.length + " bytes, too long for --mtu");
    }
    long bytesLeft = (format.ticks() - tick) * format.bytesPerTick();
    if (format.codec() != Codec.OPUS && payload.length > bytesLeft) {
      payload = Arrays.copyOf(payload, (int) bytesLeft);
    }
    return List.of(new MediaPacket(tick, false, payload));
  }
}
