package curvecall.netem;

import curvecall.rtp.repair.Nack;
import io.netty.buffer.ByteBuf;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/** Tells the kinds of datagram apart in one direction of a link. */
public final class Sorter {
  private static final int HEADER_BYTES = 12;
  private static final int SEQ_AT = 2;
  private static final int SSRC_AT = 8;

  private final Map<Integer, Seen> bySsrc = new HashMap<>();
  private final Map<Integer, Seen> onTheFirstLink;

  public enum Kind {
    /** A packet of RTP, the first time that it is sent. */
    MEDIA,
    CONTROL,
    /** One that was sent again, on this link or on its way to the server. */
    REPAIR,
    REQUEST
  }

  /** All the sorters of a conference share the map, which must be thread-safe. */
  public Sorter(Map<Integer, Seen> onTheFirstLink) {
    this.onTheFirstLink = onTheFirstLink;
  }

  public Kind kindOf(ByteBuf datagram) {
    int start = datagram.readerIndex();
    // RTP's version bits.
    if (!datagram.isReadable() || (datagram.getByte(start) & 0xc0) != 0x80) {
      return Kind.CONTROL;
    }
    if (Nack.isOne(datagram)) {
      return Kind.REQUEST;
    }
    if (datagram.readableBytes() < HEADER_BYTES) {
      return Kind.MEDIA;
    }
    int seq = datagram.getUnsignedShort(start + SEQ_AT);
    int ssrc = datagram.getInt(start + SSRC_AT);
    Seen own = bySsrc.computeIfAbsent(ssrc, unused -> new Seen(seq));
    own.add(seq);
    Seen first = onTheFirstLink.computeIfAbsent(ssrc, unused -> own);
    return own.cameAgain(seq) || first.cameAgain(seq) ? Kind.REPAIR : Kind.MEDIA;
  }

  /** The recent sequence numbers of one stream. */
  public static final class Seen {
    private static final int SIZE = 8192;

    private final BitSet numbers = new BitSet(SIZE);
    private final BitSet again = new BitSet(SIZE);
    private int highest;

    Seen(int first) {
      highest = first;
    }

    synchronized void add(int seq) {
      for (int ahead = (short) (seq - highest); ahead > 0; ahead--) {
        numbers.clear(++highest & (SIZE - 1));
        again.clear(highest & (SIZE - 1));
      }
      again.set(seq & (SIZE - 1), numbers.get(seq & (SIZE - 1)));
      numbers.set(seq & (SIZE - 1));
    }

    synchronized boolean cameAgain(int seq) {
      return again.get(seq & (SIZE - 1));
    }
  }
}
