package curvecall.crypto.suite.hpke;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.suite.Algorithms;
import curvecall.crypto.suite.Description;
import curvecall.crypto.suite.Description.Library;
import curvecall.crypto.suite.Description.Promise;
import curvecall.crypto.suite.KeyExchange;
import curvecall.crypto.suite.Suite;
import curvecall.crypto.suite.SuiteOptions;
import curvecall.crypto.suite.Unit;
import curvecall.crypto.suite.Warmup;
import java.util.List;

/** Single-shot HPKE on every packet, because an HPKE context cannot survive a lost packet. */
public final class HpkeSuite extends Suite {
  private static final Promise CLASSICAL =
      Promise.TO_THE_RECEIVERS_KEY.unlessWith("kem=ml-kem-768 or x-wing");
  private static final Promise POST_QUANTUM =
      new Promise(
          "secrecy; authenticity of payload and header; both also from quantum computers",
          Description.RECEIVERS_KEY_LEAKS,
          true);

  private final Hpke.Kem kem;
  private final Unit unit;

  public HpkeSuite(SuiteOptions options) throws BadInputException {
    this(options.choice("kem", Hpke.Kem.X25519), Unit.read(options), options.name());
  }

  private HpkeSuite(Hpke.Kem kem, Unit unit, String name) {
    super(name, CurveUse.NEVER, describe(kem, unit));
    this.unit = unit;
    this.kem = kem;
  }

  private static Description describe(Hpke.Kem kem, Unit unit) {
    String curve =
        switch (kem) {
          case P256 -> "P-256";
          case X25519, X_WING -> "X25519";
          case ML_KEM_768 -> Description.UNUSED;
        };
    String kemName =
        switch (kem) {
          case P256, X25519 -> "DHKEM(%s, HKDF-SHA-256)".formatted(curve);
          case ML_KEM_768 -> "ML-KEM-768";
          case X_WING -> "X-Wing";
        };
    boolean postQuantum = kem == Hpke.Kem.ML_KEM_768 || kem == Hpke.Kem.X_WING;
    return new Description(
        "HPKE (RFC 9180) afresh for every %s: %s%s, HKDF-SHA-256, AES-128-GCM."
            .formatted(unit.label(), SuiteOptions.label(kem), postQuantum ? " (a draft)" : ""),
        new Algorithms(
            "%s in HPKE's PSK mode for every %s".formatted(kemName, unit.label()),
            "HKDF-SHA-256",
            "AES-128-GCM",
            Algorithms.GCM_TAG),
        postQuantum ? POST_QUANTUM : CLASSICAL,
        List.of(),
        List.of(),
        new Library("Bouncy Castle", "bouncy-castle", curve));
  }

  @Override
  public Unit unit() {
    return unit;
  }

  @Override
  public KeyExchange keyExchange() {
    return new HpkeKeyExchange(kem);
  }

  @Override
  public Warmup warmup() {
    return engine -> 3000;
  }

  @Override
  public int sealedLength(Curve curve, int plainLength) {
    return kem.sealedLength(plainLength);
  }
}
