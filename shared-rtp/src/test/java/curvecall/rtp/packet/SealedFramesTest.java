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
import org.junit.jupiter.api.Test;

class SealedFramesTest {
  private static final StreamDescription STREAM =
      new StreamDescription(new MediaFormat("H264", 90_000, 1, 3000, 90_000), 7, 65_500, 99);

  private final Protection.BothEnds keys;
  private final FrameSealer sealer = new FrameSealer(STREAM, 100);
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
    assertEquals(List.of(300, sent.size()), List.of(duplicates, opened.size()));
    for (int i = 0; i < sent.size(); i++) {
      MediaPacket found = opened.get((long) i);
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

  @Test
  void unfinishedFramesHoldBoundedMemoryAndAreAllAccountedFor() {
    int pieces = 30_000;
    int givenUp = 0;
    for (int i = 0; i < pieces; i++) {
      ByteBuf forged = Unpooled.buffer();
      forged.writeBytes(RtpPacket.header(96, false, seq, i, 7)).writeInt(65_535).writeZero(1000);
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
