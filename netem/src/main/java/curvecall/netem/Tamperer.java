package curvecall.netem;

import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/**
 * Flips one payload bit in a share of the RTP packets of one direction. The choice depends only on
 * the seed, on a packet's time in the media and on its place in its frame. So every arm has the
 * same packets altered, even if some cut a frame into more of them.
 */
final class Tamperer {
  // The fixed header. What follows it may be altered.
  private static final int HEADER_BYTES = 12;
  private static final int SEQ_AT = 2;
  private static final int TIMESTAMP_AT = 4;
  private static final int SSRC_AT = 8;

  private final double share;
  private final long seed;
  private final Map<Long, Stream> streams = new LinkedHashMap<>();

  /** Bit n of {@code packets}, from the first byte's lowest, is for {@code firstSeq + n}. */
  @SuppressWarnings("ArrayRecordComponent") // JSON holds it as Base64
  record Tampered(int client, long ssrc, int firstSeq, byte[] packets) {}

  private static final class Stream {
    final int firstSeq;
    final int firstTimestamp;
    final BitSet delivered = new BitSet();
    int place;
    int tick;
    int placeOfFrame;

    Stream(int firstSeq, int firstTimestamp) {
      this.firstSeq = firstSeq;
      this.firstTimestamp = firstTimestamp;
    }

    /** Returns a number for the packet that does not depend on where the counters began. */
    long advance(int seq, int timestamp) {
      // Sequence numbers wrap, so take the nearest place that has this one.
      place += (short) (seq - firstSeq - place);
      if (tick != timestamp - firstTimestamp) {
        tick = timestamp - firstTimestamp;
        placeOfFrame = place;
      }
      return ((long) tick << Integer.SIZE) + place - placeOfFrame;
    }
  }

  Tamperer(double share, long seed) {
    this.share = share;
    this.seed = seed;
  }

  /** Returns whether it altered the packet. */
  boolean tamper(ByteBuf packet) {
    int start = packet.readerIndex();
    int payloadBits = Byte.SIZE * (packet.readableBytes() - HEADER_BYTES);
    if (share == 0 || payloadBits < 0) {
      return false;
    }
    int seq = packet.getUnsignedShort(start + SEQ_AT);
    int timestamp = packet.getInt(start + TIMESTAMP_AT);
    Stream stream = streams.computeIfAbsent(ssrcOf(packet), ssrc -> new Stream(seq, timestamp));
    SplittableRandom draws = new SplittableRandom(seed + stream.advance(seq, timestamp));
    if (draws.nextDouble() >= share || payloadBits == 0 || stream.place < 0) {
      return false;
    }
    int bit = draws.nextInt(payloadBits);
    int at = start + HEADER_BYTES + bit / Byte.SIZE;
    packet.setByte(at, packet.getByte(at) ^ (1 << bit % Byte.SIZE));
    return true;
  }

  /** The link did not drop the packet that was altered last. */
  void countDelivered(ByteBuf packet) {
    Stream stream = streams.get(ssrcOf(packet));
    stream.delivered.set(stream.place);
  }

  List<Tampered> delivered(int client) {
    List<Tampered> all = new ArrayList<>();
    streams.forEach(
        (ssrc, each) ->
            all.add(new Tampered(client, ssrc, each.firstSeq, each.delivered.toByteArray())));
    return all;
  }

  private static long ssrcOf(ByteBuf packet) {
    return packet.getUnsignedInt(packet.readerIndex() + SSRC_AT);
  }
}
