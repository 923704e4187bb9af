package curvecall.rtp.packet;

import curvecall.crypto.suite.Sealer;
import curvecall.rtp.payload.MediaFormat;
import curvecall.rtp.payload.MediaPacket;
import java.security.SecureRandom;

/** What the server tells the client about the stream that it will send. */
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

  public RtpPacket seal(Sealer sealer, long seq, MediaPacket packet) {
    byte[] header =
        RtpPacket.header(format.payloadType(), packet.marker(), seq, timestamp(packet), ssrc);
    return new RtpPacket(header, sealer.seal(header, seq, packet.payload()));
  }
}
