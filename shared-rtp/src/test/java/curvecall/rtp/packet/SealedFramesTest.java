package curvecall.rtp.packet;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import curvecall.crypto.BadInputException;
import curvecall.crypto.protection.Protection;
import curvecall.rtp.packet.FrameOpener.Outcome;
import curvecall.rtp.packet.StreamOpener.Status;
import curvecall.rtp.payload.MediaFormat;
import curvecall.rtp.payload.MediaPacket;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SealedFramesTest {
  private static final StreamDescription STREAM =
      new StreamDescription(new MediaFormat("H264", 90_000, 1, 3000, 90_000), 7, 65_500, 99);

  private final Protection.BothEnds keys;
  private final FrameSealer sealer = new FrameSealer(STREAM, 100, 80);
  private final FrameOpener opener;
  private long seq = STREAM.firstSeq();

  SealedFramesTest() throws BadInputException {
    keys = Protection.named("sframe:unit=frame", "P-256", "tuned").bothEnds(new SecureRandom());
    opener = new FrameOpener(STREAM, keys.opener());
  }

  private List<ByteBuf> seal(List<MediaPacket> frame) {
    List<ByteBuf> datagrams = new ArrayList<>();
    for (RtpPacket piece : sealer.seal(keys.sealer(), seq, frame)) {
      datagrams.add(Unpooled.buffer());
      piece.writeTo(datagrams.get(datagrams.size() - 1));
      seq++;
    }
    return datagrams;
  }

  private List<Outcome> deliver(List<ByteBuf> datagrams) {
    return datagrams.stream().flatMap(each -> opener.add(each, 0).stream()).toList();
  }

  private static MediaPacket packet(long tick, boolean marker, int length) {
    byte[] payload = new byte[length];
    new Random(tick + length).nextBytes(payload);
    return new MediaPacket(tick, marker, payload);
  }

  @Test
  void shuffledAndRepeatedPiecesGiveEachPayloadOnce() {
    Random random = new Random(1);
    List<MediaPacket> sent = new ArrayList<>();
    List<ByteBuf> datagrams = new ArrayList<>();
    for (int tick = 0; tick < 200; tick++) {
      int start = sent.size();
      for (int left = random.nextInt(4); left >= 0; left--) {
        sent.add(packet(tick, left == 0 && random.nextBoolean(), random.nextInt(300)));
      }
      datagrams.addAll(seal(sent.subList(start, sent.size())));
    }
    datagrams.addAll(List.copyOf(datagrams.subList(0, 300)));
    Collections.shuffle(datagrams, random);

    Map<Long, MediaPacket> opened = new HashMap<>();
    int duplicates = 0;
    for (Outcome outcome : deliver(datagrams)) {
      duplicates += outcome.status() == Status.DUPLICATE ? 1 : 0;
      for (int i = 0; i < outcome.media().size(); i++) {
        opened.put(outcome.seq() + i - STREAM.firstSeq(), outcome.media().get(i));
      }
    }
    assertEquals(300, duplicates);
    List<MediaPacket> payloads =
        LongStream.range(0, seq - STREAM.firstSeq())
            .mapToObj(opened::get)
            .filter(each -> !each.isOfAnotherType())
            .toList();
    assertEquals(sent.size(), payloads.size());
    for (int i = 0; i < sent.size(); i++) {
      MediaPacket found = payloads.get(i);
      assertArrayEquals(sent.get(i).payload(), found.payload());
      assertEquals(sent.get(i).tick(), found.tick());
      assertEquals(sent.get(i).marker(), found.marker());
    }
    assertEquals(List.of(), opener.finish());
  }

  @Test
  void aChangedBitInTheLastPieceNeverOpensAndSpoilsNoOtherFrame() {
    for (int bit = 0; bit < 8 * 40; bit++) {
      List<ByteBuf> frame = seal(List.of(packet(bit, true, 150)));
      ByteBuf last = frame.get(1);
      last.setByte(bit / 8, last.getByte(bit / 8) ^ 1 << bit % 8);
      assertFalse(deliver(frame).stream().anyMatch(o -> o.status() == Status.OK), "bit " + bit);
      assertEquals(
          Status.OK, deliver(seal(List.of(packet(bit + 3000, true, 150)))).get(0).status());
    }
  }

  private List<Status> statusesAtTheEnd(List<ByteBuf> datagrams) {
    List<Outcome> outcomes = new ArrayList<>(deliver(datagrams));
    outcomes.addAll(opener.finish());
    return outcomes.stream().flatMap(o -> o.pieces().stream().map(piece -> o.status())).toList();
  }

  private static void flip(ByteBuf datagram, int bit) {
    int at = RtpPacket.HEADER_BYTES + bit / 8;
    datagram.setByte(at, datagram.getByte(at) ^ 1 << bit % 8);
  }

  @Test
  void aPayloadThatFitsIsSealedAsAnOrdinaryPacket() {
    StreamOpener ordinary = new StreamOpener(STREAM, keys.opener());
    for (int tick = 0; tick < 50; tick++) {
      // Whatever frames came before it.
      seal(Collections.nCopies(1 + tick % 3, packet(tick, false, 7 * tick)));
      MediaPacket sent = packet(tick, false, 80);
      List<ByteBuf> datagrams = seal(List.of(sent));
      assertArrayEquals(sent.payload(), ordinary.open(datagrams.get(0)).media().payload());
      assertArrayEquals(sent.payload(), deliver(datagrams).get(0).media().get(0).payload());
    }
  }

  /** The first 32 bits after the fixed header say where a piece belongs. */
  @Test
  void aFrameThatArrivedWholeButAlteredIsRejectedWhole() {
    for (int length : List.of(60, 90, 250)) {
      for (int bit = 0; bit < 40; bit++) {
        for (int altered : List.of(0, 1, 2)) {
          List<ByteBuf> frame = seal(List.of(packet(seq, true, length)));
          flip(frame.get(altered % frame.size()), bit);
          assertEquals(Collections.nCopies(frame.size(), Status.REJECTED), statusesAtTheEnd(frame));
        }
      }
    }
  }

  @Test
  void aFrameThatLostAPieceIsIncompleteBesideOneThatIsRejected() {
    List<ByteBuf> datagrams = new ArrayList<>(seal(List.of(packet(0, true, 150))));
    flip(datagrams.get(1), 24 + 4); // it claims the next frame's numbers too
    datagrams.addAll(seal(List.of(packet(1, true, 250))).subList(0, 2));
    assertEquals(
        List.of(Status.REJECTED, Status.REJECTED, Status.INCOMPLETE, Status.INCOMPLETE),
        statusesAtTheEnd(datagrams));
  }

  @Test
  void aPieceCannotPassForAnOrdinaryPacket() {
    ByteBuf piece = seal(List.of(packet(0, false, 9), packet(0, true, 9))).get(0);
    ByteBuf stripped = piece.copy(0, RtpPacket.HEADER_BYTES).setByte(0, 0x80);
    stripped = Unpooled.wrappedBuffer(stripped, piece.skipBytes(RtpPacket.HEADER_BYTES + 4));
    assertEquals(List.of(Status.REJECTED), statusesAtTheEnd(List.of(stripped)));
  }

  @Test
  void unfinishedFramesHoldBoundedMemoryAndAreAllAccountedFor() {
    int pieces = 30_000;
    int givenUp = 0;
    for (int i = 0; i < pieces; i++) {
      ByteBuf forged = Unpooled.buffer();
      forged.writeBytes(RtpPacket.withCsrc(RtpPacket.header(96, false, seq, i, 7), 65_535));
      forged.writeZero(1000);
      givenUp += opener.add(forged, 0).size();
      assertTrue(opener.heldBytes() <= FrameOpener.MAX_HELD_BYTES);
    }
    assertTrue(givenUp > pieces / 2);
    assertEquals(Status.OK, deliver(seal(List.of(packet(0, true, 9)))).get(0).status());
    assertEquals(pieces, givenUp + opener.finish().size());
    assertEquals(0, opener.heldBytes());
  }

  @Test
  void aFrameEndsAtAMarkerANewTimestampOrTheLimit() {
    List<MediaPacket> burst =
        new ArrayList<>(List.of(packet(0, false, 1), packet(0, true, 1), packet(0, false, 1)));
    burst.addAll(Collections.nCopies(40, packet(1, false, 60_000)));
    assertEquals(
        List.of(2, 1, 34, 6), FrameSealer.framesOf(burst).stream().map(List::size).toList());
  }
}
