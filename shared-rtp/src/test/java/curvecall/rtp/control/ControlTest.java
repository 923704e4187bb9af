package curvecall.rtp.control;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import curvecall.crypto.BadInputException;
import curvecall.rtp.control.Message.Accept;
import curvecall.rtp.control.Message.Cookie;
import curvecall.rtp.control.Message.ForeignHello;
import curvecall.rtp.control.Message.Hello;
import curvecall.rtp.control.Message.Notice;
import curvecall.rtp.control.Message.Phase;
import curvecall.rtp.control.Message.Probe;
import curvecall.rtp.control.Message.Receipt;
import curvecall.rtp.control.Message.Refuse;
import curvecall.rtp.control.Message.Reply;
import curvecall.rtp.packet.Route;
import curvecall.rtp.packet.RtpPacket;
import curvecall.rtp.packet.StreamDescription;
import curvecall.rtp.payload.MediaFormat;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class ControlTest {
  private static final long MS = 1_000_000;
  private static final CallKey KEY = new CallKey(new byte[32]);
  private static final Topology ONE_WAY = new Topology(List.of(0), List.of(1), true);
  private static final Notice NOTICE =
      new Notice(1, 0, new Route(1, 0), Topic.OFFER, new byte[133]);
  private static final Hello HELLO = hello("P-521", "ecies", "audio", List.of(NOTICE));
  private static final Accept ACCEPT =
      new Accept(
          1,
          new StreamDescription(
              new MediaFormat("L16", 48_000, 2, 240, 99), -5, 65_535, 0xffff_ffffL),
          List.of(NOTICE));
  private static final Probe PROBE = new Probe(2, Phase.PLAY, -3, 7);
  private static final Reply REPLY = new Reply(2, Phase.PLAY, -3, 4, 5, 6);
  private static final List<Message> ALL =
      List.of(
          HELLO,
          new Cookie(1, new byte[16], 0),
          ACCEPT,
          new Refuse(1, "é"),
          PROBE,
          REPLY,
          NOTICE,
          NOTICE.receipt());

  private static Hello hello(String curve, String suite, String media, List<Notice> notice) {
    return Hello.first(1, new Message.Request(9, ONE_WAY, curve, suite, media), 1, notice);
  }

  private static int size(Message message) {
    return Messages.encode(message, KEY).readableBytes();
  }

  private static InetSocketAddress port(int port) {
    return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
  }

  @Test
  void messagesSurviveTheWireAndAreNeverTakenForRtp() throws Exception {
    for (Message message : ALL) {
      ByteBuf wire = Messages.encode(message, KEY);
      assertFalse(RtpPacket.looksLikeRtp(wire));
      assertTrue(wire.readableBytes() <= Refuse.MIN_MTU, "fits the smallest MTU");
      assertEquals(wire, Messages.encode(Messages.decode(wire, KEY), KEY));
    }
    assertEquals(REPLY, Messages.decode(Messages.encode(REPLY, KEY), KEY));
    assertEquals(
        ACCEPT.stream(), ((Accept) Messages.decode(Messages.encode(ACCEPT, KEY), KEY)).stream());
  }

  @Test
  void theLongestListOfOffersFitsTheSmallestMtu() {
    Refuse refusal = Refuse.offeringOnly(1, IntStream.range(0, 500).mapToObj(i -> "suite" + i));
    assertTrue(refusal.reason().endsWith("..."));
    assertTrue(size(refusal) <= Refuse.MIN_MTU);
  }

  @Test
  void anyAlteredByteOrAnotherKeyIsRefused() {
    for (Message message : ALL) {
      ByteBuf wire = Messages.encode(message, KEY);
      assertThrows(
          BadInputException.class, () -> Messages.decode(wire, CallKey.random(new SecureRandom())));
      for (int i = 0; i < wire.readableBytes(); i++) {
        ByteBuf altered = wire.copy().setByte(i, wire.getByte(i) ^ 1);
        assertThrows(BadInputException.class, () -> Messages.decode(altered, KEY));
      }
    }
  }

  @Property(seed = "1", tries = 2000)
  void signedNonsenseIsRefusedOrDecodesToItsOwnType(
      @ForAll @IntRange(max = 12) int type, @ForAll @Size(max = 80) byte[] body) {
    ByteBuf wire = Unpooled.buffer().writeByte(type).writeByte(Messages.VERSION).writeBytes(body);
    try {
      assertEquals(
          type,
          Messages.encode(Messages.decode(wire.writeBytes(KEY.tag(wire)), KEY), KEY).getByte(0));
    } catch (BadInputException e) {
      assertTrue(e.getMessage().contains("control message"), e.getMessage());
    }
  }

  @Test
  void noAnswerToAnUnprovenAddressIsLongerThanItsQuestion() {
    assertTrue(size(new Cookie(1, new byte[16], 0)) <= size(hello("", "", "", List.of())));
    assertTrue(size(new ForeignHello(1, 2).refusal()) <= size(hello("", "", "", List.of())));
    assertEquals(size(PROBE), size(REPLY));
  }

  @Test
  void aProbeWithoutItsPaddingIsRefused() {
    ByteBuf wire = Messages.encode(PROBE, KEY).writerIndex(size(PROBE) - CallKey.TAG_BYTES - 1);
    wire.writeBytes(KEY.tag(wire));
    assertThrows(BadInputException.class, () -> Messages.decode(wire, KEY));
  }

  @Test
  void anAcceptOfAStreamThatCannotPlayIsRefused() {
    for (MediaFormat format :
        List.of(
            new MediaFormat("../L16", 8000, 1, 160, 99),
            new MediaFormat("", 8000, 1, 160, 99),
            new MediaFormat("L16", 0, 1, 160, 99),
            new MediaFormat("L16", 8000, 0, 160, 99),
            new MediaFormat("L16", 8000, 1, 0, 99),
            new MediaFormat("L16", 8000, 1, Double.NaN, 99),
            new MediaFormat("L16", 8000, 1, Double.POSITIVE_INFINITY, 99),
            new MediaFormat("L16", 8000, 1, 160, -1),
            new MediaFormat("L16", 8000, 1, 160, 1L << 32))) {
      Accept accept = new Accept(1, new StreamDescription(format, 0, 0, 0), List.of());
      assertThrows(
          BadInputException.class, () -> Messages.decode(Messages.encode(accept, KEY), KEY));
    }
  }

  @Test
  void aCookieIsGoodForOneAddressAndAShortTime() {
    CookieIssuer issuer = new CookieIssuer(new SecureRandom());
    Hello again = HELLO.withCookie(issuer.issue(HELLO, port(1), 59_000 * MS).cookie(), 0);
    assertFalse(issuer.accepts(HELLO, port(1), 59_000 * MS));
    assertTrue(issuer.accepts(again, port(1), 61_000 * MS));
    assertFalse(issuer.accepts(again, port(2), 61_000 * MS));
    assertFalse(issuer.accepts(again, port(1), 180_000 * MS));
  }

  @Test
  void aCallEndsAsSoonAsItHasLingered() throws Exception {
    Caller caller = new Caller(HELLO, 10_000 * MS, 260 * MS, new RoundTrip(), 0);
    caller.onMessage(ACCEPT, 0);
    caller.sampleClocks(0);
    caller.askForMedia();
    long now = 0;
    while (!caller.ended()) {
      now = caller.nextSendNs();
      Probe probe = (Probe) caller.poll(now).orElseThrow();
      caller.onMessage(new Reply(2, probe.phase(), now, 0, 0, 150), now);
    }
    assertEquals(260 * MS, now);
  }

  @Property(seed = "2", tries = 200)
  void aCallSurvivesLossDuplicationAndReordering(
      @ForAll long seed, @ForAll @IntRange(max = 1200) int roundTripMs) throws Exception {
    Random random = new Random(seed);
    Caller caller = new Caller(HELLO, 10_000 * MS, 500 * MS, new RoundTrip(), 0);
    PriorityQueue<Map.Entry<Long, Message>> inFlight =
        new PriorityQueue<>(Map.Entry.comparingByKey());
    caller.sampleClocks(0);
    caller.askForMedia();
    byte[] cookie = "sixteen byte tag".getBytes(UTF_8);
    long streamEndNs = Long.MAX_VALUE;
    long now = 0;
    for (; !caller.ended(); now += MS) {
      Message question = caller.poll(now).orElse(null);
      Message answer = null;
      if (question instanceof Hello hello) {
        answer =
            Arrays.equals(hello.cookie(), cookie) ? ACCEPT : new Cookie(1, cookie, hello.sentMs());
      } else if (question instanceof Probe probe) {
        streamEndNs =
            probe.phase() == Phase.PLAY ? Math.min(streamEndNs, now + 3000 * MS) : streamEndNs;
        answer = new Reply(2, probe.phase(), now, 0, 0, now >= streamEndNs ? 150 : Reply.NOT_ENDED);
      }
      // Two chances of about 0.3 each: 30% lost each way, and some come twice.
      for (int copy = 0; answer != null && copy < 2; copy++) {
        if (random.nextDouble() < 0.29) {
          inFlight.add(Map.entry(now + (roundTripMs + random.nextInt(300)) * MS, answer));
        }
      }
      while (!inFlight.isEmpty() && inFlight.peek().getKey() <= now) {
        caller.onMessage(inFlight.remove().getValue(), now);
      }
      assertTrue(now < 60_000 * MS);
    }
    assertEquals(150, caller.packetsAnnounced());
    assertTrue(now >= streamEndNs + 500 * MS, "waits for what is still on the link");
  }

  @Property(seed = "3", tries = 100)
  void noticesComeOnceAndInOrderOverAnyLink(@ForAll long seed) {
    Random random = new Random(seed);
    Channel sender = new Channel(1);
    Channel receiver = new Channel(1);
    List<Byte> got = new ArrayList<>();
    List<Notice> onTheLink = new ArrayList<>();
    for (int step = 0; step < 400; step++) {
      if (step < 20) {
        sender.post(NOTICE.route(), Topic.SEED, new byte[] {(byte) step});
      }
      for (Notice notice : sender.poll(100 * MS * step, 50)) {
        onTheLink.addAll(Collections.nCopies(random.nextInt(3), notice));
      }
      Collections.shuffle(onTheLink, random);
      for (int i = 0; i < 3 && !onTheLink.isEmpty(); i++) {
        Notice notice = onTheLink.remove(0);
        receiver.onNotice(notice).forEach(each -> got.add(each.content()[0]));
        if (random.nextBoolean()) {
          sender.onReceipt(notice.receipt());
        }
      }
    }
    assertEquals(IntStream.range(0, 20).mapToObj(i -> (byte) i).toList(), got);
    assertEquals(List.of(), sender.poll(Long.MAX_VALUE / 2, 50));
  }

  @Test
  void aReceiptForTheOtherDirectionConfirmsNothing() {
    Channel channel = new Channel(1);
    channel.post(NOTICE.route(), Topic.OFFER, new byte[0]);
    channel.poll(0, 50);
    channel.onReceipt(new Receipt(1, 0, new Route(0, 1)));
    assertEquals(1, channel.poll(50 * MS, 50).size());
  }

  @Test
  void aTopologyWithoutAStreamOrWithAGapIsRefused() {
    List<Integer> tooMany = IntStream.rangeClosed(1, 33).boxed().toList();
    for (List<Integer> listeners :
        List.of(List.<Integer>of(), List.of(1), List.of(3), List.of(0, 2), List.of(-1), tooMany)) {
      assertThrows(IllegalArgumentException.class, () -> new Topology(List.of(1), listeners, true));
    }
  }

  @Test
  void silenceAndRefusalEndTheCall() throws Exception {
    Caller caller = new Caller(HELLO, 10_000 * MS, 0, new RoundTrip(), 0);
    assertTrue(caller.poll(9_900 * MS).isPresent());
    assertThrows(Caller.Failed.class, () -> caller.poll(10_100 * MS));
    assertThrows(Caller.Failed.class, () -> caller.onMessage(new Refuse(1, "busy"), 0));
  }
}
