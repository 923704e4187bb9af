package curvecall.crypto.engine;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.curve.Equations;
import curvecall.crypto.curve.Model;
import curvecall.crypto.engine.awslc.AwsLcMultiplier;
import curvecall.crypto.engine.generic.BouncyCastleMultiplier;
import curvecall.crypto.engine.generic.XdhMultiplier;
import curvecall.crypto.engine.jni.NativeMultiplier;
import curvecall.crypto.engine.jni.NativePath;
import curvecall.crypto.engine.tuned.TunedMultiplier;
import curvecall.crypto.group.Group;
import curvecall.crypto.group.Multiplier;
import curvecall.crypto.plugin.Plugin;
import curvecall.crypto.plugin.Plugins;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** An implementation of curve arithmetic: one of ours, or a user's library. */
public final class Engine {
  private static final int USUAL_WARMUP = 3000;

  public static final Engine NATIVE = natively("native", Use.BEST, null);
  public static final Engine NATIVE_IFMA =
      natively("native-ifma", Use.FORCED_PATH, NativePath.IFMA);
  public static final Engine NATIVE_MULX =
      natively("native-mulx", Use.FORCED_PATH, NativePath.MULX);
  public static final Engine NATIVE_PORTABLE =
      natively("native-portable", Use.FORCED_PATH, NativePath.PORTABLE);
  public static final Engine AWS_LC =
      new Engine(
          "aws-lc",
          Use.NAMED,
          true,
          USUAL_WARMUP,
          null,
          AwsLcMultiplier::supports,
          AwsLcMultiplier::new);
  public static final Engine TUNED =
      new Engine(
          "tuned",
          Use.DEFAULT,
          true,
          USUAL_WARMUP,
          null,
          TunedMultiplier::supports,
          TunedMultiplier::new);
  public static final Engine BC_CUSTOM =
      new Engine(
          "bc-custom",
          Use.DEFAULT,
          false,
          600,
          null,
          curve -> BouncyCastleMultiplier.customArithmetic(curve).isPresent(),
          Engine::custom);
  public static final Engine GENERIC =
      new Engine("generic", Use.DEFAULT, false, 300, null, curve -> true, Engine::generic);

  /** Fastest first. */
  public static final List<Engine> BUILT_IN =
      List.of(NATIVE, NATIVE_IFMA, NATIVE_MULX, NATIVE_PORTABLE, AWS_LC, TUNED, BC_CUSTOM, GENERIC);

  /** When a run takes an engine. */
  public enum Use {
    /** It is plain Java, and so can be the default on every host. */
    DEFAULT,
    /** For {@code best}, and as the default where {@code tuned} does not fit. */
    BEST,
    NAMED,
    /** When it is named. Lists leave it out, as it is one of the paths of {@code native}. */
    FORCED_PATH
  }

  private final String label;
  private final Use use;
  private final boolean constantTime;
  private final int warmupPackets;
  private final NativePath forcedPath;
  private final Predicate<Curve> supports;
  private final Function<Curve, Multiplier> multipliers;

  private Engine(
      String label,
      Use use,
      boolean constantTime,
      int warmupPackets,
      NativePath forcedPath,
      Predicate<Curve> supports,
      Function<Curve, Multiplier> multipliers) {
    this.label = label;
    this.use = use;
    this.constantTime = constantTime;
    this.warmupPackets = warmupPackets;
    this.forcedPath = forcedPath;
    this.supports = supports;
    this.multipliers = multipliers;
  }

  private static Engine natively(String label, Use use, NativePath forced) {
    return new Engine(
        label,
        use,
        true,
        USUAL_WARMUP,
        forced,
        NativeMultiplier::supports,
        curve -> NativeMultiplier.of(curve, forced == null ? NativePath.fastest() : forced));
  }

  private static Multiplier custom(Curve curve) {
    return new BouncyCastleMultiplier(
        curve, BouncyCastleMultiplier.customArithmetic(curve).orElseThrow().getCurve());
  }

  private static Multiplier generic(Curve curve) {
    return curve.xOnly()
        ? new XdhMultiplier(curve)
        : new BouncyCastleMultiplier(curve, Equations.withOrder(curve));
  }

  /** Refuses an engine that this host cannot run. */
  public static Engine named(String label) throws BadInputException {
    if (Plugins.isReference(label)) {
      Plugin plugin = Plugins.named(label);
      return new Engine(
          plugin.reference(),
          Use.NAMED,
          false,
          USUAL_WARMUP,
          null,
          plugin::supports,
          plugin::multiplier);
    }
    Engine named =
        BUILT_IN.stream()
            .filter(engine -> engine.label.equals(label))
            .findFirst()
            .orElseThrow(() -> new BadInputException("unknown engine " + label));
    Optional<String> obstacle = named.obstacle();
    if (obstacle.isPresent()) {
      throw new BadInputException("the " + label + " engine cannot run here: " + obstacle.get());
    }
    return named;
  }

  /** As the runner chooses for a single curve. */
  public static Engine defaultFor(Curve curve) {
    return Stream.of(TUNED, NATIVE, BC_CUSTOM, GENERIC)
        .filter(engine -> engine.supports(curve) && engine.obstacle().isEmpty())
        .findFirst()
        .orElseThrow();
  }

  /** Whether or not this host can run them. */
  public static Stream<Engine> supporting(Curve curve) {
    return BUILT_IN.stream().filter(engine -> engine.supports(curve));
  }

  public String label() {
    return label;
  }

  public Use use() {
    return use;
  }

  public boolean constantTime() {
    return constantTime;
  }

  /** A fixed count, because a warm-up that waited for steady times might never end. */
  public int warmupPackets() {
    return warmupPackets;
  }

  /** Which copy of the C code a native engine runs on this host. */
  public Optional<NativePath> path() {
    return this == NATIVE ? Optional.of(NativePath.fastest()) : Optional.ofNullable(forcedPath);
  }

  /** Why this host cannot run the engine. */
  public Optional<String> obstacle() {
    return this == AWS_LC ? AwsLcMultiplier.obstacle() : path().flatMap(NativePath::obstacle);
  }

  /** The same, for those obstacles that take no time to find. */
  public Optional<String> evidentObstacle() {
    return this == AWS_LC ? AwsLcMultiplier.obstacleOfPlatform() : obstacle();
  }

  public boolean supports(Curve curve) {
    return supports.test(curve);
  }

  /** The equation that the engine computes on. */
  public Model model(Curve curve) {
    return use == Use.BEST || use == Use.FORCED_PATH ? Model.best(curve) : Model.onTheWire(curve);
  }

  public Group group(Curve curve) {
    return new Group(multiplier(curve));
  }

  public Multiplier multiplier(Curve curve) {
    if (!supports(curve)) {
      throw new IllegalArgumentException(curve.name() + " has no " + label + " engine");
    }
    return multipliers.apply(curve);
  }

  @Override
  public String toString() {
    return label;
  }
}
