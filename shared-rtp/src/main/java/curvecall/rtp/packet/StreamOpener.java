package curvecall.rtp.packet;

import curvecall.crypto.BadInputException;
import curvecall.crypto.suite.Opener;
import curvecall.rtp.payload.MediaPacket;
import io.netty.buffer.ByteBuf;
import java.util.Locale;

/** Checks and opens each arriving packet. The cheap checks come before the suite's. */
public final class StreamOpener {
  private final StreamDescription stream;
  private final Opener opener;
  private final ReplayWindow window;

  /** What became of a packet. */
  public enum Status {
    OK,
    DUPLICATE,
    REJECTED;

    private final String label = name().toLowerCase(Locale.ROOT);

    public String label() {
      return label;
    }
  }

  /** The media is null unless the status is OK, and seq is -1 for a packet of no known stream. */
  public record Outcome(Status status, long seq, MediaPacket media) {}

  public StreamOpener(StreamDescription stream, Opener opener) {
    this.stream = stream;
    this.opener = opener;
    this.window = new ReplayWindow(stream.firstSeq());
  }

  public Outcome open(ByteBuf datagram) {
    long seq = -1;
    try {
      RtpPacket packet = RtpPacket.parse(datagram);
      if (packet.ssrc() != stream.ssrc() || packet.payloadType() != stream.format().payloadType()) {
        return new Outcome(Status.REJECTED, seq, null);
      }
      seq = window.extend(packet.sequenceNumber());
      if (window.tooOld(seq)) {
        return new Outcome(Status.REJECTED, Math.max(seq, -1), null);
      }
      if (window.alreadyOpened(seq)) {
        return new Outcome(Status.DUPLICATE, seq, null);
      }
      byte[] plain = opener.open(packet.header(), seq, packet.payload());
      window.markOpened(seq);
      long tick = (packet.timestamp() - stream.firstTimestamp()) & 0xffff_ffffL;
      return new Outcome(Status.OK, seq, new MediaPacket(tick, packet.marker(), plain));
    } catch (BadInputException e) {
      return new Outcome(Status.REJECTED, seq, null);
    }
  }
}
