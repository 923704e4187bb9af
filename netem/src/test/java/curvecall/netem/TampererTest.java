package curvecall.netem;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.BitSet;
import org.junit.jupiter.api.Test;

class TampererTest {
  private static final int PACKETS = 70_000; // more than there are sequence numbers
  private static final long SSRC = 0xf000_0001L;

  private static ByteBuf packet(int seq, int payloadBytes) {
    ByteBuf header = Unpooled.buffer().writeShort(0x8000).writeShort(seq).writeInt(160 * seq);
    return header.writeInt((int) SSRC).writeZero(payloadBytes);
  }

  /** Checks that each altered packet has one flipped bit, in its payload, and no other has any. */
  private static BitSet altered(long seed, int firstSeq, int payloadBytes) {
    Tamperer tamperer = new Tamperer(0.1, seed);
    BitSet seen = new BitSet();
    for (int place = 0; place < PACKETS; place++) {
      ByteBuf sent = packet(firstSeq + place, payloadBytes);
      ByteBuf passed = sent.copy();
      if (tamperer.tamper(passed)) {
        tamperer.countDelivered(passed);
        seen.set(place);
      }
      assertEquals(sent.slice(0, 12), passed.slice(0, 12));
      int flipped = BitSet.valueOf(ByteBufUtil.getBytes(passed, 12, payloadBytes)).cardinality();
      assertEquals(seen.get(place) ? 1 : 0, flipped);
    }
    Tamperer.Tampered record = tamperer.delivered(1).get(0);
    assertEquals(SSRC, record.ssrc());
    assertEquals(firstSeq, record.firstSeq());
    assertEquals(seen, BitSet.valueOf(record.packets()));
    return seen;
  }

  @Test
  void theSeedAloneChoosesThePackets() {
    BitSet chosen = altered(1, 65_000, 20);
    assertEquals(0.1 * PACKETS, chosen.cardinality(), 400); // five standard deviations
    assertEquals(chosen, altered(1, 7, 1));
    assertNotEquals(chosen, altered(-987_654_321_987L, 7, 1));
  }

  @Test
  void aFrameInMorePacketsHasTheSameOnesAltered() {
    Tamperer few = new Tamperer(0.5, 1);
    Tamperer many = new Tamperer(0.5, 1);
    for (int frame = 0; frame < 100; frame++) {
      for (int piece = 0; piece < 4; piece++) {
        boolean altered = many.tamper(packet(4 * frame + piece, 1).setInt(4, 3600 * frame));
        if (piece < 3) {
          assertEquals(
              altered, few.tamper(packet(3 * frame + piece, 1).setInt(4, 3600 * frame - 9)));
        }
      }
    }
  }

  @Test
  void aPacketThatTheLinkDropsIsNotCounted() {
    Tamperer tamperer = new Tamperer(1, 1);
    tamperer.tamper(packet(0, 1));
    assertEquals(0, tamperer.delivered(1).get(0).packets().length);
  }

  @Test
  void aPacketWithoutAPayloadStaysAsItIs() {
    assertFalse(new Tamperer(1, 1).tamper(packet(0, 0)));
    assertFalse(new Tamperer(1, 1).tamper(Unpooled.buffer().writeByte(0x80)));
  }
}
