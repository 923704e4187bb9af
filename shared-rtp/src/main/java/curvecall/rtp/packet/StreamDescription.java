package curvecall.rtp.packet;

import curvecall.crypto.BadInputException;
import curvecall.crypto.suite.Sealer;
import curvecall.rtp.payload.FrameType;
import curvecall.rtp.payload.MediaFormat;
import curvecall.rtp.payload.MediaPacket;
import io.netty.buffer.ByteBuf;
import java.security.SecureRandom;

/** A stream's format, and the random numbers from which its packets count. */
public record StreamDescription(MediaFormat format, int ssrc, int firstSeq, long firstTimestamp) {
  /** RFC 3550 asks for a random source, first sequence number and first timestamp. */
  public static StreamDescription random(MediaFormat format, SecureRandom random) {
    return new StreamDescription(
        format,
        random.nextInt(),
        random.nextInt(1 << 16),
        Integer.toUnsignedLong(random.nextInt()));
  }

  public long timestamp(MediaPacket packet) {
    return (firstTimestamp + packet.tick()) & 0xffff_ffffL;
  }

  public int payloadType(MediaPacket packet) {
    return packet.isOfAnotherType() ? packet.payloadType() : format.payloadType();
  }

  public RtpPacket seal(Sealer sealer, long seq, MediaPacket packet) {
    byte[] header = header(packet, packet.marker(), seq);
    return new RtpPacket(header, sealer.seal(header, seq, packet.payload()));
  }

  byte[] header(MediaPacket packet, boolean marker, long seq) {
    return RtpPacket.header(payloadType(packet), marker, seq, timestamp(packet), ssrc);
  }

  /** Null unless it is a packet of this stream. Only a replay has several payload types. */
  RtpPacket parse(ByteBuf datagram) {
    try {
      RtpPacket packet = RtpPacket.parse(datagram);
      boolean known = format.replay() != null || packet.payloadType() == format.payloadType();
      return packet.ssrc() == ssrc && known ? packet : null;
    } catch (BadInputException e) {
      return null;
    }
  }

  MediaPacket media(RtpPacket wire, boolean marker, byte[] plain) {
    long tick = (wire.timestamp() - firstTimestamp) & 0xffff_ffffL;
    return wire.payloadType() == format.payloadType()
        ? new MediaPacket(tick, marker, plain)
        : new MediaPacket(tick, marker, plain, wire.payloadType(), FrameType.SIDE);
  }
}
