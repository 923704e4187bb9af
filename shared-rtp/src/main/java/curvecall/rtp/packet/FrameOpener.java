package curvecall.rtp.packet;

import static curvecall.rtp.packet.FrameSealer.PIECE_HEADER_BYTES;

import curvecall.crypto.BadInputException;
import curvecall.crypto.suite.Opener;
import curvecall.rtp.packet.StreamOpener.Status;
import curvecall.rtp.payload.MediaPacket;
import io.netty.buffer.ByteBuf;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Collects the pieces that a {@link FrameSealer} cut, and opens each frame once it is whole. Pieces
 * cannot be checked before that, so the oldest frames are given up when too much is held.
 */
public final class FrameOpener {
  static final int MAX_HELD_BYTES = 4 * FrameSealer.MAX_PLAIN_BYTES;

  /** More than the objects around a piece take, even if it begins a frame. */
  static final int BYTES_AROUND_A_PIECE = 384;

  private final StreamDescription stream;
  private final Opener opener;
  private final ReplayWindow window;
  private final Map<FrameKey, NavigableMap<Long, Piece>> unfinished = new LinkedHashMap<>();
  private long heldBytes;

  /** The packet is null, and seq is -1, for a datagram that is no piece of this stream. */
  public record Piece(long seq, long arrivalNs, RtpPacket packet) {}

  /** What became of some pieces. If they opened, they gave these packets, numbered from seq. */
  public record Outcome(Status status, List<Piece> pieces, long seq, List<MediaPacket> media) {
    private static Outcome unopened(Status status, List<Piece> pieces) {
      return new Outcome(status, pieces, -1, List.of());
    }
  }

  /** All that the pieces of one frame agree on, so that a damaged one spoils no other frame. */
  private record FrameKey(long firstSeq, int count, long timestamp, int payloadType) {}

  public FrameOpener(StreamDescription stream, Opener opener) {
    this.stream = stream;
    this.opener = opener;
    this.window = new ReplayWindow(stream.firstSeq());
  }

  /** Each datagram is in exactly one outcome, of this call or a later one. */
  public List<Outcome> add(ByteBuf datagram, long arrivalNs) {
    RtpPacket packet = stream.parse(datagram);
    if (packet == null || packet.payload().length <= PIECE_HEADER_BYTES) {
      return alone(Status.REJECTED, new Piece(-1, arrivalNs, null));
    }
    long seq = window.extend(packet.sequenceNumber());
    Piece piece = new Piece(Math.max(seq, -1), arrivalNs, packet);
    ByteBuffer head = ByteBuffer.wrap(packet.payload());
    int index = Short.toUnsignedInt(head.getShort());
    int count = Short.toUnsignedInt(head.getShort());
    Status refusal = index < count ? window.refusal(seq) : Status.REJECTED;
    if (refusal != null) {
      return alone(refusal, piece);
    }
    FrameKey key = new FrameKey(seq - index, count, packet.timestamp(), packet.payloadType());
    NavigableMap<Long, Piece> pieces = unfinished.computeIfAbsent(key, unused -> new TreeMap<>());
    if (pieces.putIfAbsent(seq, piece) != null) {
      return alone(Status.DUPLICATE, piece);
    }
    heldBytes += heapBytes(piece);
    return pieces.size() == count
        ? List.of(open(key, release(unfinished.remove(key))))
        : giveUpBeyond(MAX_HELD_BYTES);
  }

  /** For when no more can arrive. */
  public List<Outcome> finish() {
    return giveUpBeyond(0);
  }

  long heldBytes() {
    return heldBytes;
  }

  private static List<Outcome> alone(Status status, Piece piece) {
    return List.of(Outcome.unopened(status, List.of(piece)));
  }

  private static int heapBytes(Piece piece) {
    return piece.packet().header().length + piece.packet().payload().length + BYTES_AROUND_A_PIECE;
  }

  private List<Piece> release(NavigableMap<Long, Piece> pieces) {
    for (Piece piece : pieces.values()) {
      heldBytes -= heapBytes(piece);
    }
    return new ArrayList<>(pieces.values());
  }

  private List<Outcome> giveUpBeyond(long mostBytes) {
    List<Outcome> outcomes = new ArrayList<>();
    for (Iterator<NavigableMap<Long, Piece>> oldest = unfinished.values().iterator();
        heldBytes > mostBytes;
        oldest.remove()) {
      outcomes.add(Outcome.unopened(Status.INCOMPLETE, release(oldest.next())));
    }
    return outcomes;
  }

  private Outcome open(FrameKey key, List<Piece> pieces) {
    int length = 0;
    for (Piece piece : pieces) {
      if (window.refusal(piece.seq()) != null) { // the window has moved since it arrived
        return Outcome.unopened(Status.REJECTED, pieces);
      }
      length += piece.packet().payload().length - PIECE_HEADER_BYTES;
    }
    ByteBuffer sealed = ByteBuffer.allocate(length);
    for (Piece piece : pieces) {
      byte[] payload = piece.packet().payload();
      sealed.put(payload, PIECE_HEADER_BYTES, payload.length - PIECE_HEADER_BYTES);
    }
    RtpPacket last = pieces.get(pieces.size() - 1).packet();
    byte[] header =
        RtpPacket.header(
            key.payloadType(), last.marker(), key.firstSeq(), key.timestamp(), stream.ssrc());
    try {
      ByteBuffer plain = ByteBuffer.wrap(opener.open(header, key.firstSeq(), sealed.array()));
      long seq = stream.firstSeq() + Integer.toUnsignedLong(plain.getInt());
      List<MediaPacket> media = new ArrayList<>();
      while (plain.hasRemaining()) {
        byte[] payload = new byte[Short.toUnsignedInt(plain.getShort())];
        plain.get(payload);
        media.add(stream.media(last, last.marker() && !plain.hasRemaining(), payload));
      }
      for (Piece piece : pieces) {
        window.markOpened(piece.seq());
      }
      return new Outcome(Status.OK, pieces, seq, media);
    } catch (BadInputException | BufferUnderflowException e) {
      return Outcome.unopened(Status.REJECTED, pieces);
    }
  }
}
