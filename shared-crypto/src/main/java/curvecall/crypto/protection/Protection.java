package curvecall.crypto.protection;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import curvecall.crypto.BadInputException;
import curvecall.crypto.Sha256;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.curve.Curves;
import curvecall.crypto.curve.ephemeral.EphemeralCurves;
import curvecall.crypto.engine.Engine;
import curvecall.crypto.group.Group;
import curvecall.crypto.suite.Description;
import curvecall.crypto.suite.Description.Library;
import curvecall.crypto.suite.KeyExchange;
import curvecall.crypto.suite.Opener;
import curvecall.crypto.suite.Sealer;
import curvecall.crypto.suite.Suite;
import curvecall.crypto.suite.Unit;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A suite with the curve and engine that it runs on; both are null if it uses no curve. */
public record Protection(Suite suite, Curve curve, Engine engine) {
  public static final String UNUSED = Description.UNUSED;

  private static final int WARMUP_CURVES = 12;

  /**
   * From the names that the runner sends. {@link Curves#resolve} reads the curve. Jackson wraps a
   * refusal in a ValueInstantiationException, whose cause has the message for the user.
   */
  @JsonCreator
  public static Protection named(
      @JsonProperty("suite") String suite,
      @JsonProperty("curve") String curve,
      @JsonProperty("engine") String engine)
      throws BadInputException {
    Suite named = Suites.named(suite);
    if (named.curveUse() == Suite.CurveUse.NEVER) {
      return new Protection(named, null, null);
    }
    Curve resolved =
        EphemeralCurves.NAMES.contains(curve)
            ? EphemeralCurves.example(curve)
            : Curves.resolve(curve);
    Engine chosen = Engine.named(engine);
    if (!chosen.supports(resolved)) {
      throw new BadInputException(resolved.name() + " has no " + engine + " engine");
    }
    named.check(resolved, chosen);
    return new Protection(named, resolved, chosen);
  }

  public static Protection none() throws BadInputException {
    return new Protection(Suites.named("none"), null, null);
  }

  /** If so, the curve is only a stand-in of the right size until a call derives its own. */
  public boolean ephemeral() {
    return curve != null && EphemeralCurves.NAMES.contains(curve.name());
  }

  public Protection onCurveFrom(byte[] seed) {
    boolean twistSecure = curve.name().equals(EphemeralCurves.TWIST_SECURE_NAME);
    return new Protection(suite, EphemeralCurves.derive(seed, twistSecure), engine);
  }

  /** The curve's name in a hello. A user's curve is sent as a digest, as its name may differ. */
  public String curveOnTheWire() {
    if (curve == null || ephemeral()) {
      return curve == null ? UNUSED : curve.name();
    }
    return Curves.builtIn(curve)
        .map(Curve::name)
        .orElseGet(() -> "sha256:" + digest(curve.numbers()));
  }

  /** The suite's name in a hello. Its options go as a digest, because they could exceed the MTU. */
  public String suiteOnTheWire() {
    String[] parts = suite.name().split("[:#]", 2);
    return parts.length == 1 ? parts[0] : parts[0] + ":" + digest(parts[1]);
  }

  private static String digest(String text) {
    return HexFormat.of().formatHex(Sha256.of(text.getBytes(UTF_8)), 0, Long.BYTES);
  }

  public String suiteName() {
    return suite.name();
  }

  /** For logs. A suite that runs on a library reports that library's curve and engine. */
  public String curveName() {
    return curve != null ? curve.name() : library().map(Library::curve).orElse(UNUSED);
  }

  public String engineName() {
    return engine != null ? engine.label() : library().map(Library::engine).orElse(UNUSED);
  }

  public boolean sealsFrames() {
    return suite.unit() == Unit.FRAME;
  }

  public boolean isStacked() {
    return suite.layers().size() > 1;
  }

  /** The inner layer of a stacked suite. Any other suite is its own only layer. */
  public Protection endToEnd() {
    return with(suite.layers().get(0));
  }

  /** Likewise, the outer layer. */
  public Protection hopByHop() {
    return with(suite.layers().get(suite.layers().size() - 1));
  }

  private Protection with(Suite other) {
    return new Protection(other, other.ifUsed(curve), other.ifUsed(engine));
  }

  /** What the outer layer of a stacked suite adds to each packet or piece, and else 0. */
  public int outerBytes() {
    return isStacked() ? hopByHop().sealedLength(0) : 0;
  }

  public int keyMaterialLength() {
    return suite.keyMaterialLength(curve);
  }

  /** What to run, in turn, to warm up all the code of a call. */
  public List<Protection> warmupStages() {
    return Stream.concat(suite.earlierWarmupStages().stream(), Stream.of(suite))
        .map(this::with)
        .toList();
  }

  public int warmupPackets() {
    return suite.warmupPackets(engine);
  }

  public void warmUp() throws BadInputException {
    suite.warmUp(curve, engine, new SecureRandom());
  }

  public void makeKeys() {
    suite.makeKeys(new SecureRandom());
  }

  public int sealedLength(int plainLength) {
    return suite.sealedLength(curve, plainLength);
  }

  /** The longest payload whose sealed form fits, or 0 if none does. */
  public int longestPayload(int sealedLimit) {
    int length = Math.max(sealedLimit, 0);
    while (length > 0 && sealedLength(length) > sealedLimit) {
      length--;
    }
    return length;
  }

  public KeyExchange.Offer offer(SecureRandom random) {
    return suite.offer(newGroup(), random);
  }

  public KeyExchange.Answer answer(byte[] offered, byte[] context, SecureRandom random)
      throws BadInputException {
    return suite.answer(newGroup(), offered, context, random);
  }

  /** Both ends of a throw-away call, for warming up and for benchmarks. */
  public record BothEnds(Sealer sealer, Opener opener) {}

  public BothEnds bothEnds(SecureRandom random) {
    // A call's set-up time includes deriving its curve, so that code is warmed up too.
    for (int i = 0; ephemeral() && i < WARMUP_CURVES; i++) {
      onCurveFrom(new byte[] {(byte) i}).offer(random);
    }
    try {
      KeyExchange.Offer offer = offer(random);
      KeyExchange.Answer answer = answer(offer.keyMaterial(), new byte[0], random);
      return new BothEnds(answer.sealer(), offer.accept(answer.keyMaterial(), new byte[0]));
    } catch (BadInputException e) {
      throw new IllegalStateException("a suite refused its own key", e);
    }
  }

  private Optional<Library> library() {
    return Optional.ofNullable(suite.description().library());
  }

  /** Null for a suite without a curve. A group belongs to one thread. */
  public Group newGroup() {
    return curve == null ? null : engine.group(curve);
  }
}
