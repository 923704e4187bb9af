package curvecall.rtp.packet;

import curvecall.crypto.suite.Sealer;
import curvecall.rtp.payload.MediaPacket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Seals a frame once, and cuts the result into pieces that each fill a packet.
 *
 * <pre>
 * plain text: u32 count of the stream's earlier payloads; then each payload after its u16 length
 * piece:      u16 index, u16 count of the frame's pieces; then its part of the sealed text
 * </pre>
 *
 * The frame is sealed under its first piece's number and header, with its last piece's marker.
 */
public final class FrameSealer {
  public static final int PIECE_HEADER_BYTES = 2 * Short.BYTES;

  /** A larger frame is sealed in parts, so that a receiver can always hold several. */
  static final int MAX_PLAIN_BYTES = 2 << 20;

  private final StreamDescription stream;
  private final int pieceBytes;
  private long payloadsSealed;

  /** {@code pieceBytes} is how much of the sealed text fits a packet. */
  public FrameSealer(StreamDescription stream, int pieceBytes) {
    this.stream = stream;
    this.pieceBytes = pieceBytes;
  }

  /** What is sealed for a frame with these payloads. */
  public static int plainLength(int payloads, int payloadBytes) {
    return Integer.BYTES + payloads * Short.BYTES + payloadBytes;
  }

  /** A frame is a run of packets with one timestamp and payload type, up to a marker. */
  public static List<List<MediaPacket>> framesOf(List<MediaPacket> burst) {
    List<List<MediaPacket>> frames = new ArrayList<>(1);
    int start = 0;
    int bytes = 0;
    for (int end = 1; end <= burst.size(); end++) {
      MediaPacket last = burst.get(end - 1);
      MediaPacket next = end < burst.size() ? burst.get(end) : null;
      bytes += last.payload().length;
      if (next == null
          || last.marker()
          || next.tick() != last.tick()
          || next.payloadType() != last.payloadType()
          || plainLength(end + 1 - start, bytes + next.payload().length) > MAX_PLAIN_BYTES) {
        frames.add(burst.subList(start, end));
        start = end;
        bytes = 0;
      }
    }
    return frames;
  }

  public static int payloadBytes(List<MediaPacket> frame) {
    int bytes = 0;
    for (MediaPacket packet : frame) {
      bytes += packet.payload().length;
    }
    return bytes;
  }

  /** The pieces are numbered from {@code firstSeq}. */
  public List<RtpPacket> seal(Sealer sealer, long firstSeq, List<MediaPacket> frame) {
    ByteBuffer plain = ByteBuffer.allocate(plainLength(frame.size(), payloadBytes(frame)));
    plain.putInt((int) payloadsSealed);
    payloadsSealed += frame.size();
    for (MediaPacket packet : frame) {
      plain.putShort((short) packet.payload().length).put(packet.payload());
    }
    MediaPacket last = frame.get(frame.size() - 1);
    byte[] header = stream.header(last, last.marker(), firstSeq);
    byte[] sealed = sealer.seal(header, firstSeq, plain.array());

    int count = (sealed.length + pieceBytes - 1) / pieceBytes;
    List<RtpPacket> pieces = new ArrayList<>(count);
    for (int index = 0; index < count; index++) {
      int length = Math.min(pieceBytes, sealed.length - index * pieceBytes);
      ByteBuffer piece = ByteBuffer.allocate(PIECE_HEADER_BYTES + length);
      piece.putShort((short) index).putShort((short) count).put(sealed, index * pieceBytes, length);
      boolean marker = last.marker() && index == count - 1;
      pieces.add(new RtpPacket(stream.header(last, marker, firstSeq + index), piece.array()));
    }
    return pieces;
  }
}
