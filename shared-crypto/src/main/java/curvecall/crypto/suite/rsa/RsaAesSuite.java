package curvecall.crypto.suite.rsa;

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

/** {@link RsaHybrid} on every packet. */
public final class RsaAesSuite extends Suite {
  private static final int LEAST_ADVISED_BITS = 2048;

  /** One key pair serves a whole process. */
  private static final Promise PROMISE =
      Promise.classical(
          "the secrecy of all of a process's calls if the receiver's key leaks; "
              + "a call's authenticity if the sender's keys do");

  private final int bits;
  private final Unit unit;
  private final KeyExchange keyExchange;

  public RsaAesSuite(SuiteOptions options) throws BadInputException {
    this(options.number("bits", 3072, 1024, 15360), Unit.read(options), options.name());
  }

  private RsaAesSuite(int bits, Unit unit, String name) throws BadInputException {
    super(name, CurveUse.NEVER, describe(bits, unit));
    if (bits % 8 != 0) {
      throw new BadInputException(
          "rsa-aes has no bits '%d'. Valid: multiples of 8".formatted(bits));
    }
    this.bits = bits;
    this.unit = unit;
    keyExchange = new RsaKeyExchange(bits);
  }

  private static Description describe(int bits, Unit unit) {
    return new Description(
        "RSA-%d on every %s: AES-128-CBC, its key wrapped, and a signature."
            .formatted(bits, unit.label()),
        new Algorithms(
            "a fresh key for every %s, wrapped by RSA-%d with OAEP and SHA-256"
                .formatted(unit.label(), bits),
            "HKDF-SHA-256, for the call's secret alone",
            "AES-128-CBC",
            "an RSA-%d signature (PKCS#1 v1.5 with SHA-512)".formatted(bits)),
        PROMISE,
        List.of(),
        bits < LEAST_ADVISED_BITS
            ? List.of("RSA keys under %d bits are no longer advised".formatted(LEAST_ADVISED_BITS))
            : List.of(),
        new Library("the JDK", "jdk", Description.UNUSED));
  }

  @Override
  public Unit unit() {
    return unit;
  }

  @Override
  public KeyExchange keyExchange() {
    return keyExchange;
  }

  /**
   * A packet's cost grows with the cube of the key size, so this takes about as long at every size.
   * A large key needs few packets, because most of its cost is in one loop, which is soon hot.
   */
  @Override
  public Warmup warmup() {
    return engine -> (int) Math.max(4, Math.min(3000, 1500 * Math.pow(2048.0 / bits, 3)));
  }

  @Override
  public int sealedLength(Curve curve, int plainLength) {
    return RsaHybrid.sealedLength(bits / 8, plainLength);
  }
}
