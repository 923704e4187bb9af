package curvecall.rtp.packet;

import static curvecall.rtp.packet.StreamOpener.Status.DUPLICATE;
import static curvecall.rtp.packet.StreamOpener.Status.OK;
import static curvecall.rtp.packet.StreamOpener.Status.REJECTED;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import curvecall.crypto.BadInputException;
import curvecall.crypto.protection.Protection;
import curvecall.rtp.payload.MediaFormat;
import curvecall.rtp.payload.MediaPacket;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class StreamOpenerTest {
  private static final MediaFormat PCMU = new MediaFormat("PCMU", 8000, 1, 160, 8000);
  private static final byte[] SOUND = {1, 2, 3};

  private static final class Call {
    final StreamDescription stream;
    final Protection.BothEnds keys;
    final StreamOpener opener;

    Call(String suite, int firstSeq) throws BadInputException {
      stream = new StreamDescription(PCMU, 0x11223344, firstSeq, 0xffff_ff00L);
      keys = Protection.named(suite, "EW256357", "generic").bothEnds(new SecureRandom());
      opener = new StreamOpener(stream, keys.opener());
    }

    ByteBuf seal(long seq) {
      ByteBuf wire = Unpooled.buffer();
      stream
          .seal(keys.sealer(), seq, new MediaPacket(160 * (seq - stream.firstSeq()), false, SOUND))
          .writeTo(wire);
      return wire;
    }

    void assertOpens(long... seqs) {
      for (long seq : seqs) {
        StreamOpener.Outcome outcome = opener.open(seal(seq));
        assertEquals(OK, outcome.status());
        assertEquals(seq, outcome.seq());
        assertEquals(160 * (seq - stream.firstSeq()), outcome.media().tick());
        assertArrayEquals(SOUND, outcome.media().payload());
      }
    }
  }

  @Test
  void theTimestampWrapsOnTheWireAndEachPacketKeepsItsPlace() throws Exception {
    Call call = new Call("ecies", 10);
    assertEquals(0xffff_ffa0L, RtpPacket.parse(call.seal(11)).timestamp());
    assertEquals(0x40, RtpPacket.parse(call.seal(12)).timestamp());
    call.assertOpens(10, 12, 11, 13);
  }

  @Test
  void reorderingAcrossTheWrap() throws Exception {
    // On the wire: 65533, 65535, 0, 1, 65534, 2. The timestamp wraps here too.
    new Call("ecies", 65533).assertOpens(65533, 65535, 65536, 65537, 65534, 65538);
  }

  @Test
  void firstPacketsLostJustBeforeTheWrap() throws Exception {
    new Call("ecies", 65534).assertOpens(65537, 65538);
  }

  @Test
  void swappedPackets() throws Exception {
    new Call("ecies", 1).assertOpens(1, 3, 2, 4);
  }

  @Test
  void theSameCryptogramTwiceIsADuplicate() throws Exception {
    Call call = new Call("ecies", 5);
    ByteBuf wire = call.seal(5);
    assertEquals(OK, call.opener.open(wire).status());
    assertEquals(DUPLICATE, call.opener.open(wire).status());
  }

  @Test
  void aForgedNumberDoesNotMoveTheWindow() throws Exception {
    Call call = new Call("ecies", 5);
    assertEquals(REJECTED, call.opener.open(call.seal(5).setShort(2, 30_000)).status());
    assertEquals(REJECTED, call.opener.open(call.seal(5).setShort(2, 6)).status());
    call.assertOpens(5, 6);
  }

  @Test
  void theSuiteSeesOnlyANewPacketOfThisStream() throws Exception {
    Call call = new Call("none", 5);
    List<Long> seen = new ArrayList<>();
    StreamOpener opener =
        new StreamOpener(
            call.stream,
            (header, seq, payload) -> {
              seen.add(seq);
              return payload;
            });
    // A good packet; then its replay, one too old, another source, another type, and a stump.
    List.of(
            call.seal(5),
            call.seal(5),
            call.seal(4),
            call.seal(6).setInt(8, 1),
            call.seal(7).setByte(1, 8),
            call.seal(8).writerIndex(11))
        .forEach(opener::open);
    assertEquals(List.of(5L), seen);
  }

  @Test
  void theWindowSpansThousandsOfPackets() throws Exception {
    Call call = new Call("none", 0);
    call.assertOpens(8192, 1);
    assertEquals(REJECTED, call.opener.open(call.seal(0)).status());
  }

  @Test
  void csrcsExtensionAndPaddingAreNotPayload() throws Exception {
    String header =
        "b200" + "0005" + "ffffff00" + "11223344" + "aaaaaaaabbbbbbbb" + "bede0001cccccccc";
    ByteBuf wire = Unpooled.wrappedBuffer(HexFormat.of().parseHex(header + "010203" + "000003"));
    assertEquals(header, HexFormat.of().formatHex(RtpPacket.parse(wire).header()));
    assertArrayEquals(SOUND, new Call("none", 5).opener.open(wire).media().payload());
  }

  @Property(seed = "1", tries = 50)
  void eachPacketOpensOnceInAnyNearbyOrder(
      @ForAll @IntRange(max = 65535) int first, @ForAll long seed) throws Exception {
    Call call = new Call("none", first);
    Random random = new Random(seed);
    Set<Long> opened = new HashSet<>();
    for (long front = first; front < first + 150_000; front += random.nextInt(200)) {
      long seq = front + random.nextInt(300);
      StreamOpener.Outcome outcome = call.opener.open(call.seal(seq));
      assertEquals(seq, outcome.seq());
      assertEquals(opened.add(seq) ? OK : DUPLICATE, outcome.status());
    }
  }

  @Property(seed = "2", tries = 3000)
  void anyBytesParseIntoTheirOwnPartsOrAreRefused(
      @ForAll @IntRange(min = 0x80, max = 0xbf) int first, @ForAll @Size(max = 90) byte[] rest) {
    ByteBuf wire = Unpooled.buffer().writeByte(first).writeBytes(rest);
    try {
      ByteBuf again = Unpooled.buffer();
      RtpPacket.parse(wire).writeTo(again);
      assertEquals(wire.slice(0, again.readableBytes()), again);
    } catch (BadInputException e) {
      assertTrue(first != 0x80 || wire.readableBytes() < RtpPacket.HEADER_BYTES);
    }
  }

  @Test
  void theMediaClockDoesNotOverflowOrDrift() {
    MediaFormat video = new MediaFormat("JPEG", 90_000, 1, 90_000 / 23.976, 0);
    long thirtyDays = 30 * 86_400L;
    assertEquals(thirtyDays * 1_000_000_000L, video.nanosAt(thirtyDays * 90_000));
    assertEquals(1000 * 90_000L, video.tickOfUnit(23_976));
  }
}
