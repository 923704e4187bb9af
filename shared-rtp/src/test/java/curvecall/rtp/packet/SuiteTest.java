package curvecall.rtp.packet;

import static curvecall.rtp.packet.StreamOpener.Status.DUPLICATE;
import static curvecall.rtp.packet.StreamOpener.Status.OK;
import static curvecall.rtp.packet.StreamOpener.Status.REJECTED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.bouncycastle.util.Arrays.concatenate;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.curve.Curves;
import curvecall.crypto.engine.Engine;
import curvecall.crypto.protection.Protection;
import curvecall.crypto.protection.Suites;
import curvecall.crypto.suite.KeyExchange;
import curvecall.crypto.suite.Opener;
import curvecall.crypto.suite.Sealer;
import curvecall.crypto.suite.Suite;
import curvecall.crypto.suite.SuiteOptions;
import curvecall.rtp.payload.MediaFormat;
import curvecall.rtp.payload.MediaPacket;
import io.netty.buffer.Unpooled;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What every registered suite must do, with each value of each of its options in turn. */
class SuiteTest {
  private static final int FIRST_SEQ = 65_530;
  private static final StreamDescription STREAM =
      new StreamDescription(new MediaFormat("PCMU", 8000, 1, 160, 8000), -7, FIRST_SEQ, 99);
  private static final byte[] PAYLOAD = "twenty bytes of talk".getBytes(UTF_8);
  private static final byte[] CONTEXT = {1};
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final List<Ends> ALL = new ArrayList<>();

  /** As in two processes, they share no keys. */
  record Ends(Protection client, Protection server) {
    Protection.BothEnds call() throws BadInputException {
      KeyExchange.Offer offer = client.offer(RANDOM);
      KeyExchange.Answer answer = server.answer(offer.keyMaterial(), CONTEXT, RANDOM);
      return new Protection.BothEnds(answer.sealer(), offer.accept(answer.keyMaterial(), CONTEXT));
    }

    @Override
    public String toString() {
      return client.suite().name();
    }
  }

  @BeforeAll
  static void findSuites() throws BadInputException {
    Set<String> names = new LinkedHashSet<>();
    for (Suite suite : Suites.all()) {
      names.add(suite.name());
      for (SuiteOptions.Declared option : Suites.optionsOf(suite)) {
        for (String value : values(option)) {
          String needed = value.equals("x25519-mlkem768") ? ":version=1.3" : "";
          names.add(Suites.named(suite.name() + needed + ":" + option.name() + "=" + value).name());
        }
      }
    }
    for (String name : names) {
      ALL.add(new Ends(onFirstCurveThatServes(name), onFirstCurveThatServes(name)));
    }
  }

  private static Protection onFirstCurveThatServes(String suite) throws BadInputException {
    BadInputException refusal = null;
    for (Curve curve : Curves.all()) {
      try {
        return Protection.named(suite, curve.name(), Engine.defaultFor(curve).label());
      } catch (BadInputException e) {
        refusal = e;
      }
    }
    throw refusal;
  }

  private static List<String> values(SuiteOptions.Declared option) {
    return Stream.of(option.values().split(", ")).flatMap(SuiteTest::samples).toList();
  }

  /** Of a range, two small numbers: the large ones are keys that take minutes to make. */
  private static Stream<String> samples(String value) {
    if (!value.matches("[0-9]+ to [0-9]+")) {
      return Stream.of(value);
    }
    int[] range = Stream.of(value.split(" to ")).mapToInt(Integer::parseInt).toArray();
    return Stream.of(range[0], Math.min(range[0] + 8, range[1])).map(String::valueOf);
  }

  static Stream<Ends> all() {
    return ALL.stream();
  }

  /** The weak ones too: their attacks need more than a flipped bit. */
  static Stream<Ends> authenticating() {
    return all().filter(ends -> ends.client().suite().description().promise().authenticates());
  }

  /** The numbers are large because SFrame's header is at its longest only then. */
  @ParameterizedTest
  @MethodSource("all")
  @Tag("slow")
  void opensWhatItSealedAtTheStatedLength(Ends ends) throws Exception {
    Protection.BothEnds call = ends.call();
    int longest = ends.server().longestPayload(1400);
    assertTrue(ends.server().sealedLength(longest) <= 1400);
    assertTrue(ends.server().sealedLength(longest + 1) > 1400);
    Random random = new Random(1);
    long seq = 1L << 31;
    IntStream large = IntStream.of(160, 1023, 1024, longest, 60_000);
    for (int length : IntStream.concat(IntStream.rangeClosed(0, 66), large).toArray()) {
      byte[] plain = new byte[length];
      random.nextBytes(plain);
      RtpPacket wire = STREAM.seal(call.sealer(), ++seq, new MediaPacket(0, false, plain.clone()));
      assertEquals(ends.server().sealedLength(length), wire.payload().length);
      assertArrayEquals(plain, call.opener().open(wire.header(), seq, wire.payload()));
    }
  }

  @ParameterizedTest
  @MethodSource("all")
  void statesTheLengthOfItsKeyMaterial(Ends ends) throws Exception {
    byte[] offered = ends.client().offer(RANDOM).keyMaterial();
    byte[] answered = ends.server().answer(offered, CONTEXT, RANDOM).keyMaterial();
    assertEquals(ends.client().keyMaterialLength(), Math.max(offered.length, answered.length));
  }

  /** The 16-bit number wraps at packet 6. Packets 0, 1, 8 and 12 to 37 are lost. */
  @ParameterizedTest
  @MethodSource("all")
  @Tag("slow")
  void survivesLossReorderingReplayAndTheWrap(Ends ends) throws Exception {
    Protection.BothEnds call = ends.call();
    List<byte[]> sent = new ArrayList<>();
    for (int i = 0; i < 40; i++) {
      sent.add(datagram(seal(call.sealer(), FIRST_SEQ + i, Arrays.copyOf(PAYLOAD, i))));
    }
    StreamOpener receiver = new StreamOpener(STREAM, call.opener());
    Set<Integer> seen = new HashSet<>();
    for (int i : new int[] {3, 5, 6, 7, 4, 5, 9, 2, 6, 39, 11, 38, 10, 39, 3}) {
      StreamOpener.Outcome outcome = receiver.open(Unpooled.wrappedBuffer(sent.get(i)));
      assertEquals(seen.add(i) ? OK : DUPLICATE, outcome.status());
      assertEquals(FIRST_SEQ + i, outcome.seq());
      if (outcome.status() == OK) {
        assertArrayEquals(Arrays.copyOf(PAYLOAD, i), outcome.media().payload());
      }
    }
  }

  @Tag("slow")
  @ParameterizedTest
  @MethodSource("all")
  void garbageRaisesNothingButBadInput(Ends ends) throws Exception {
    StreamOpener receiver = new StreamOpener(STREAM, ends.call().opener());
    Random random = new Random(2);
    for (int i = 0; i < 48; i++) {
      int length = ends.server().sealedLength(i);
      byte[] junk = new byte[i < 24 ? length : random.nextInt(length + 1)];
      switch (i % 3) {
        case 0 -> random.nextBytes(junk);
        case 1 -> Arrays.fill(junk, (byte) -1);
        default -> {}
      }
      RtpPacket wire = seal((header, seq, plain) -> junk, FIRST_SEQ + i, PAYLOAD);
      StreamOpener.Status status = status(receiver, datagram(wire));
      assertTrue(status == REJECTED || authenticating().noneMatch(ends::equals));
    }
  }

  @Tag("slow")
  @ParameterizedTest
  @MethodSource("authenticating")
  void rejectsAnyChangeAtNoCostToTheOriginal(Ends ends) throws Exception {
    Protection.BothEnds call = ends.call();
    RtpPacket packet = seal(call.sealer(), FIRST_SEQ, PAYLOAD);
    byte[] wire = datagram(packet);
    StreamOpener receiver = new StreamOpener(STREAM, call.opener());
    for (int i = 0; i < wire.length; i++) {
      assertEquals(REJECTED, status(receiver, flipped(wire, i)), "flipped " + i);
      assertEquals(REJECTED, status(receiver, Arrays.copyOf(wire, i)), "cut at " + i);
    }
    assertEquals(REJECTED, status(receiver, Arrays.copyOf(wire, wire.length + 1)));
    // The receiver stops some of those by itself, so the suite is also asked directly.
    for (int i = 0; i < packet.header().length; i++) {
      rejection(call.opener(), new RtpPacket(flipped(packet.header(), i), packet.payload()));
    }
    assertThrows(
        BadInputException.class,
        () -> call.opener().open(packet.header(), FIRST_SEQ + 65_536, packet.payload()));
    assertEquals(OK, status(receiver, wire));
  }

  /** The last 1,000 bytes hold the tag and the padding of every suite, and no curve point. */
  @Tag("slow")
  @ParameterizedTest
  @MethodSource("authenticating")
  void badPaddingAndABadTagLookTheSame(Ends ends) throws Exception {
    Protection.BothEnds call = ends.call();
    RtpPacket packet = seal(call.sealer(), FIRST_SEQ, new byte[1500]);
    Set<String> messages = new HashSet<>();
    for (int back = 1; back < 1000; back += 7) {
      byte[] changed = flipped(packet.payload(), packet.payload().length - back);
      messages.add(rejection(call.opener(), new RtpPacket(packet.header(), changed)));
    }
    assertEquals(1, messages.size(), messages.toString());
  }

  @ParameterizedTest
  @MethodSource("authenticating")
  void hidesThePayloadAndNeverRepeatsItself(Ends ends) throws Exception {
    Sealer sealer = ends.call().sealer();
    Set<List<Byte>> runs = new HashSet<>(List.of(run(new byte[32], 0)));
    for (long seq : new long[] {FIRST_SEQ, FIRST_SEQ + 1, FIRST_SEQ + 65_536}) {
      byte[] sealed = seal(sealer, seq, new byte[4000]).payload();
      assertTrue(runs.add(run(sealed, 2000)));
    }
  }

  @ParameterizedTest
  @MethodSource("authenticating")
  void rejectsAnotherCallAndSomeoneWhoSawTheHello(Ends ends) throws Exception {
    KeyExchange.Offer offer = ends.client().offer(RANDOM);
    KeyExchange.Answer real = ends.server().answer(offer.keyMaterial(), CONTEXT, RANDOM);
    KeyExchange.Answer forger = ends.server().answer(offer.keyMaterial(), CONTEXT, RANDOM);
    Opener opener = offer.accept(real.keyMaterial(), CONTEXT);
    rejection(opener, seal(forger.sealer(), FIRST_SEQ, PAYLOAD));
    rejection(opener, seal(ends.call().sealer(), FIRST_SEQ, PAYLOAD));
    RtpPacket packet = seal(real.sealer(), FIRST_SEQ, PAYLOAD);
    assertThrows(
        BadInputException.class, () -> open(offer.accept(real.keyMaterial(), new byte[1]), packet));
    assertArrayEquals(PAYLOAD, open(opener, packet));
  }

  @ParameterizedTest
  @MethodSource("authenticating")
  void bothEndsValidateThePeersKey(Ends ends) throws Exception {
    KeyExchange.Offer offer = ends.client().offer(RANDOM);
    KeyExchange.Answer answer = ends.server().answer(offer.keyMaterial(), CONTEXT, RANDOM);
    for (byte[] bad : malformed(offer.keyMaterial())) {
      assertThrows(BadInputException.class, () -> ends.server().answer(bad, CONTEXT, RANDOM));
    }
    for (byte[] bad : malformed(answer.keyMaterial())) {
      assertThrows(BadInputException.class, () -> offer.accept(bad, CONTEXT));
    }
    // Some altered keys are valid ones, but no packet may open under them.
    RtpPacket packet = seal(answer.sealer(), FIRST_SEQ, PAYLOAD);
    for (int i = 0; i < answer.keyMaterial().length; i += 19) {
      byte[] altered = flipped(answer.keyMaterial(), i);
      assertThrows(BadInputException.class, () -> open(offer.accept(altered, CONTEXT), packet));
    }
  }

  @ParameterizedTest
  @MethodSource("authenticating")
  void hasSecretsForTheKeyLog(Ends ends) throws Exception {
    assertNotEquals(0, ends.call().opener().secrets().size());
  }

  /** Zeros are no point, no modulus, and of low order in X25519; ML-KEM refuses the ones. */
  private static List<byte[]> malformed(byte[] key) {
    byte[] degenerate = new byte[key.length];
    Arrays.fill(degenerate, 0, Math.max(key.length - 1000, 0), (byte) -1);
    return List.of(
        new byte[0],
        Arrays.copyOf(key, key.length - 1),
        Arrays.copyOf(key, key.length + 1),
        degenerate);
  }

  private static RtpPacket seal(Sealer sealer, long seq, byte[] payload) {
    return STREAM.seal(sealer, seq, new MediaPacket(0, false, payload));
  }

  private static byte[] open(Opener opener, RtpPacket first) throws BadInputException {
    return opener.open(first.header(), FIRST_SEQ, first.payload());
  }

  private static String rejection(Opener opener, RtpPacket first) {
    return assertThrows(BadInputException.class, () -> open(opener, first)).getMessage();
  }

  private static StreamOpener.Status status(StreamOpener receiver, byte[] datagram) {
    return receiver.open(Unpooled.wrappedBuffer(datagram)).status();
  }

  private static byte[] datagram(RtpPacket packet) {
    return concatenate(packet.header(), packet.payload());
  }

  private static List<Byte> run(byte[] bytes, int from) {
    return IntStream.range(from, from + 32).mapToObj(i -> bytes[i]).toList();
  }

  private static byte[] flipped(byte[] bytes, int index) {
    byte[] copy = bytes.clone();
    copy[index] ^= (byte) (1 << (index % 8));
    return copy;
  }
}
