package curvecall.rtp.payload.jpeg;

import curvecall.crypto.BadInputException;
import curvecall.rtp.payload.MediaPacket;
import java.io.ByteArrayOutputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.ObjLongConsumer;

/** Joins fragments that come in any order. Whole frames go out in order; the rest are dropped. */
public final class JpegAssembler {
  /** How much may wait behind an incomplete frame before that one is given up. */
  private static final int MAX_HELD_BYTES = JpegFrame.MAX_SCAN_BYTES * 3 / 2;

  private static final int BOOKKEEPING_BYTES = 160;

  private final ObjLongConsumer<JpegFrame> out;
  private final NavigableMap<Long, Partial> waiting = new TreeMap<>();
  private final NavigableSet<Long> ofOtherTypes = new TreeSet<>(); // their numbers are no gap
  private final Map<Integer, byte[]> tablesByQ = new HashMap<>();
  private long nextSeq;
  private long releasedTick = -1;
  private long heldBytes;

  /** {@code out} gets each frame with its tick. */
  public JpegAssembler(long firstSeq, ObjLongConsumer<JpegFrame> out) {
    this.nextSeq = firstSeq;
    this.out = out;
  }

  /** Each sequence number comes at most once. */
  public void add(long seq, MediaPacket packet) throws BadInputException {
    if (packet.isOfAnotherType()) {
      ofOtherTypes.add(seq);
      return;
    }
    if (packet.tick() <= releasedTick) {
      return;
    }
    JpegFragment fragment = JpegFragment.parse(packet.payload());
    heldBytes += cost(fragment);
    waiting
        .computeIfAbsent(packet.tick(), tick -> new Partial())
        .add(seq, fragment, packet.marker());
    while (!waiting.isEmpty()
        && (heldBytes > MAX_HELD_BYTES || isNext(waiting.firstEntry().getValue()))) {
      releaseOldest();
    }
  }

  public void finish() {
    while (!waiting.isEmpty()) {
      releaseOldest();
    }
  }

  private boolean isNext(Partial frame) {
    ofOtherTypes.headSet(nextSeq).clear();
    while (ofOtherTypes.remove(nextSeq)) {
      nextSeq++;
    }
    return frame.isWhole() && frame.fragments.firstKey() == nextSeq;
  }

  private void releaseOldest() {
    releasedTick = waiting.firstKey();
    Partial frame = waiting.remove(releasedTick);
    heldBytes -= frame.fragments.values().stream().mapToLong(JpegAssembler::cost).sum();
    nextSeq = frame.fragments.lastKey() + 1;
    if (frame.isWhole()) {
      frame.join(tablesByQ).ifPresent(joined -> out.accept(joined, releasedTick));
    }
  }

  private static long cost(JpegFragment fragment) {
    return fragment.piece().scan().length + (long) BOOKKEEPING_BYTES;
  }

  private static final class Partial {
    final NavigableMap<Long, JpegFragment> fragments = new TreeMap<>();
    private long markedSeq = -1;

    void add(long seq, JpegFragment fragment, boolean marker) {
      fragments.put(seq, fragment);
      if (marker) {
        markedSeq = seq;
      }
    }

    boolean isWhole() {
      return fragments.firstEntry().getValue().offset() == 0
          && fragments.lastKey() == markedSeq
          && markedSeq - fragments.firstKey() + 1 == fragments.size();
    }

    /** Empty if the offsets do not line up, or if its tables were in a frame that is missing. */
    Optional<JpegFrame> join(Map<Integer, byte[]> tablesByQ) {
      ByteArrayOutputStream scan = new ByteArrayOutputStream();
      for (JpegFragment fragment : fragments.values()) {
        if (fragment.offset() != scan.size()) {
          return Optional.empty();
        }
        scan.writeBytes(fragment.piece().scan());
      }
      JpegFrame first = fragments.firstEntry().getValue().piece();
      int q = fragments.firstEntry().getValue().q();
      if (first.quantisation().length > 0) {
        tablesByQ.put(q, first.quantisation());
      } else if (q == JpegFragment.FRESH_TABLES_Q || !tablesByQ.containsKey(q)) {
        return Optional.empty();
      }
      return Optional.of(
          new JpegFrame(
              first.halvedVertically(),
              first.width(),
              first.height(),
              first.restartInterval(),
              tablesByQ.get(q),
              scan.toByteArray()));
    }
  }
}
