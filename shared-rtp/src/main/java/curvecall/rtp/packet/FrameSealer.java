package curvecall.rtp.packet;

import curvecall.crypto.suite.Sealer;
import curvecall.rtp.payload.MediaPacket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Seals a frame once, and cuts the result into equal pieces that each fit a packet.
 *
 * <pre>
 * plain text: each payload after its u16 length
 * piece:      u16 index, u16 count of the frame's pieces, as a CSRC; its part of the sealed text
 * </pre>
 *
 * The frame is sealed under its first piece's number and header, with its last piece's marker and a
 * CSRC of zero. A lone payload that fits is sealed as an ordinary packet, which has no CSRC.
 *
 * <p>A decoder finds gaps by the payloads' numbers, and those are the pieces' numbers. So a frame
 * has at least as many pieces as payloads.
 */
public final class FrameSealer {
  public static final int PIECE_HEADER_BYTES = 2 * Short.BYTES;

  /** A larger frame is sealed in parts, so that a receiver can always hold several. */
  static final int MAX_PLAIN_BYTES = 2 << 20;

  private static final int MAX_PAYLOADS = 1 << 12;

  private final StreamDescription stream;
  private final int pieceBytes;
  private final int longestUnframed;

  /**
   * {@code pieceBytes} is how much of the sealed text fits a piece, and {@code longestUnframed} is
   * the longest payload that fits an ordinary packet once it is sealed.
   */
  public FrameSealer(StreamDescription stream, int pieceBytes, int longestUnframed) {
    this.stream = stream;
    this.pieceBytes = pieceBytes;
    this.longestUnframed = longestUnframed;
  }

  /** What is sealed for a frame with these payloads. */
  private static int plainLength(int payloads, int payloadBytes) {
    return payloads * Short.BYTES + payloadBytes;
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
          || end - start == MAX_PAYLOADS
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
    if (frame.size() == 1 && frame.get(0).payload().length <= longestUnframed) {
      return List.of(stream.seal(sealer, firstSeq, frame.get(0)));
    }
    ByteBuffer plain = ByteBuffer.allocate(plainLength(frame.size(), payloadBytes(frame)));
    for (MediaPacket packet : frame) {
      plain.putShort((short) packet.payload().length).put(packet.payload());
    }
    MediaPacket last = frame.get(frame.size() - 1);
    byte[] header = RtpPacket.withCsrc(stream.header(last, last.marker(), firstSeq), 0);
    byte[] sealed = sealer.seal(header, firstSeq, plain.array());

    int count = Math.max((sealed.length + pieceBytes - 1) / pieceBytes, frame.size());
    List<RtpPacket> pieces = new ArrayList<>(count);
    for (int index = 0; index < count; index++) {
      int start = (int) ((long) sealed.length * index / count);
      int end = (int) ((long) sealed.length * (index + 1) / count);
      byte[] part = Arrays.copyOfRange(sealed, start, end);
      boolean marker = last.marker() && index == count - 1;
      byte[] fixed = stream.header(last, marker, firstSeq + index);
      pieces.add(new RtpPacket(RtpPacket.withCsrc(fixed, index << Short.SIZE | count), part));
    }
    return pieces;
  }
}
