package curvecall.crypto.engine;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.curve.Equations;
import curvecall.crypto.curve.Group;
import curvecall.crypto.engine.generic.BouncyCastleGroup;
import curvecall.crypto.engine.tuned.TunedGroup;
import java.util.stream.Stream;

/** The implementations of curve arithmetic, fastest first. */
public enum Engine {
  TUNED("tuned", true, 3000),
  BC_CUSTOM("bc-custom", false, 600),
  GENERIC("generic", false, 300);

  private final String label;
  private final boolean constantTime;
  private final int warmupPackets;

  Engine(String label, boolean constantTime, int warmupPackets) {
    this.label = label;
    this.constantTime = constantTime;
    this.warmupPackets = warmupPackets;
  }

  public static Engine named(String label) throws BadInputException {
    return Stream.of(values())
        .filter(engine -> engine.label.equals(label))
        .findFirst()
        .orElseThrow(() -> new BadInputException("unknown engine " + label));
  }

  public static Engine fastestFor(Curve curve) {
    return supporting(curve).findFirst().orElseThrow();
  }

  public static Stream<Engine> supporting(Curve curve) {
    return Stream.of(values()).filter(engine -> engine.supports(curve));
  }

  public String label() {
    return label;
  }

  public boolean constantTime() {
    return constantTime;
  }

  /** A fixed count, because a warm-up that waited for steady times might never end. */
  public int warmupPackets() {
    return warmupPackets;
  }

  public boolean supports(Curve curve) {
    return switch (this) {
      case TUNED -> TunedGroup.supports(curve);
      case BC_CUSTOM -> BouncyCastleGroup.customArithmetic(curve).isPresent();
      case GENERIC -> true;
    };
  }

  public Group group(Curve curve) {
    if (!supports(curve)) {
      throw new IllegalArgumentException(curve.name() + " has no " + label + " engine");
    }
    return switch (this) {
      case TUNED -> new TunedGroup(curve);
      case BC_CUSTOM ->
          new BouncyCastleGroup(
              curve, BouncyCastleGroup.customArithmetic(curve).orElseThrow().getCurve());
      case GENERIC -> new BouncyCastleGroup(curve, Equations.withOrder(curve));
    };
  }
}
