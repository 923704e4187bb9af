package curvecall.crypto.suite.ecies;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.curve.Group;
import curvecall.crypto.engine.Engine;
import curvecall.crypto.suite.Description;
import curvecall.crypto.suite.Description.Promise;
import curvecall.crypto.suite.KeyExchange;
import curvecall.crypto.suite.Suite;
import curvecall.crypto.suite.SuiteOptions;
import curvecall.crypto.suite.Unit;
import curvecall.crypto.suite.Warmup;
import java.util.List;

/** ECIES on every packet, encrypted to the client's key. */
public final class EciesSuite extends Suite {
  /** How many agreed keys the receiver keeps, for packets that arrive after a change of key. */
  public static final int REMEMBERED_KEYS = 4;

  private static final int LONGEST_REUSE = 1000;

  private final EciesOptions options;
  private final int packetsPerKey;
  private final Unit unit;

  public EciesSuite(SuiteOptions given) throws BadInputException {
    this(
        EciesOptions.read(given),
        given.number("rekey", 1, 1, LONGEST_REUSE),
        Unit.read(given),
        given.name());
  }

  private EciesSuite(EciesOptions options, int packetsPerKey, Unit unit, String name) {
    super(name, CurveUse.EVERY_PACKET, describe(options, packetsPerKey, unit, name));
    this.unit = unit;
    this.options = options;
    this.packetsPerKey = packetsPerKey;
  }

  private static Description describe(
      EciesOptions options, int packetsPerKey, Unit unit, String name) {
    String every = packetsPerKey == 1 ? unit.label() : packetsPerKey + " " + unit.label() + "s";
    return Description.of(
        "ECIES with a fresh key for every %s: %s.".formatted(every, options.primitives()),
        options.algorithms(every),
        Promise.TO_THE_RECEIVERS_KEY,
        options.weaknesses(name));
  }

  @Override
  public Unit unit() {
    return unit;
  }

  @Override
  public KeyExchange keyExchange() {
    return new EciesKeyExchange(options, packetsPerKey);
  }

  @Override
  public Warmup warmup() {
    return new Warmup() {
      @Override
      public int packets(Engine engine) {
        return engine.warmupPackets();
      }

      @Override
      public List<Suite> earlierStages() {
        return packetsPerKey == 1 ? List.of() : List.of(new EciesSuite(options, 1, unit, name()));
      }
    };
  }

  @Override
  public int sealedLength(Curve curve, int plainLength) {
    return options.sealedLength(curve, plainLength);
  }

  @Override
  public void check(Curve curve) throws BadInputException {
    options.point().check(curve);
  }

  @Override
  public boolean needsWholePoints() {
    return options.secretIsWholePoint();
  }

  public int packetsPerKey() {
    return packetsPerKey;
  }

  /** ECIES with this suite's options, for messages outside a call. */
  public Ecies on(Group group) throws BadInputException {
    check(group.curve());
    return new Ecies(group, options);
  }
}
