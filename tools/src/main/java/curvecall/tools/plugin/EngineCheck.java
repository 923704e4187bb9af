package curvecall.tools.plugin;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.curve.Equations;
import curvecall.crypto.engine.Engine;
import curvecall.crypto.group.Multiplier;
import curvecall.crypto.group.Scalar;
import curvecall.crypto.plugin.Plugin;
import java.math.BigInteger;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.bouncycastle.math.ec.ECCurve;

/** Compares a library's arithmetic on one curve with that of the engine {@code generic}. */
public final class EngineCheck {
  private static final int RANDOM_SCALARS = 24;
  private static final int SMALL_COORDINATES = 12;

  private final Plugin plugin;
  private final Curve curve;
  private final Multiplier own;
  private final Multiplier generic;
  private final Supplier<Scalar> fresh;

  private EngineCheck(Plugin plugin, Curve curve) {
    this.plugin = plugin;
    this.curve = curve;
    own = plugin.multiplier(curve);
    generic = Engine.GENERIC.multiplier(curve);
    fresh = Scalar.source(curve, new SecureRandom());
  }

  /** Refuses an engine that disagrees. Returns false if it does not name the curve. */
  public static boolean passes(Plugin plugin, Curve curve) throws BadInputException {
    if (plugin.supports(curve)) {
      new EngineCheck(plugin, curve).run();
    }
    return plugin.supports(curve);
  }

  private void run() throws BadInputException {
    byte[] point = generic.multiplyBase(fresh.get());
    for (Scalar k : scalars()) {
      byte[] next = generic.multiplyBase(k);
      require(Arrays.equals(next, own.multiplyBase(k)), "a multiple of the base point");
      require(agrees(k, point), "a multiple of another point");
      point = next;
    }
    // An engine that skipped these tests would be timed for less work than the others.
    for (byte[] invalid : invalidPoints(point)) {
      require(agrees(fresh.get(), invalid), "an invalid point, which it must refuse");
    }
    for (byte[] small : pointsWithSmallX()) {
      Scalar k = fresh.get();
      boolean mayRefuse = !Arrays.equals(small, product(generic, scalar(BigInteger.ONE), small));
      boolean isRefused = mayRefuse && !curve.xOnly() && product(own, k, small) == null;
      String kind =
          mayRefuse && !curve.xOnly()
              ? "outside the subgroup, which it may refuse"
              : "with a small x";
      require(isRefused || agrees(k, small), "a point " + kind);
    }
  }

  /** The shortest and the longest, where carries and windows go wrong, and then random ones. */
  private List<Scalar> scalars() throws BadInputException {
    List<Scalar> scalars = new ArrayList<>();
    for (BigInteger small : List.of(BigInteger.ONE, BigInteger.TWO)) {
      scalars.add(scalar(small));
      scalars.add(scalar(curve.n().subtract(small)));
    }
    Stream.generate(fresh).limit(RANDOM_SCALARS).forEach(scalars::add);
    return scalars;
  }

  private Scalar scalar(BigInteger value) throws BadInputException {
    return Scalar.of(curve, value);
  }

  private List<byte[]> invalidPoints(byte[] valid) {
    byte[] zeros = new byte[valid.length];
    if (curve.xOnly()) {
      return List.of(zeros);
    }
    zeros[0] = Curve.UNCOMPRESSED;
    byte[] offTheCurve = valid.clone();
    offTheCurve[valid.length - 1] ^= 1;
    byte[] tooLarge = new byte[valid.length];
    Arrays.fill(tooLarge, (byte) 0xff);
    tooLarge[0] = Curve.UNCOMPRESSED;
    return List.of(zeros, offTheCurve, tooLarge);
  }

  /** They have leading zeros, and with a cofactor most are outside the subgroup. */
  private List<byte[]> pointsWithSmallX() {
    ECCurve equation = Equations.withoutOrder(curve);
    List<byte[]> points = new ArrayList<>();
    for (int x = 1; x <= SMALL_COORDINATES; x++) {
      if (curve.xOnly()) {
        points.add(Arrays.copyOf(new byte[] {(byte) x}, curve.pointBytes()));
      } else if (curve.holds(BigInteger.valueOf(x))) {
        Equations.pointAt(equation, BigInteger.valueOf(x))
            .ifPresent(point -> points.add(point.getEncoded(false)));
      }
    }
    return points;
  }

  private boolean agrees(Scalar k, byte[] point) {
    return Arrays.equals(product(generic, k, point), product(own, k, point));
  }

  /** Null if the point is refused. */
  private static byte[] product(Multiplier multiplier, Scalar k, byte[] point) {
    try {
      return multiplier.multiply(k, point);
    } catch (BadInputException refused) {
      return null;
    }
  }

  private void require(boolean agreement, String about) throws BadInputException {
    if (!agreement) {
      throw plugin.refusal(
          "disagrees with the engine generic on %s, about %s".formatted(curve.name(), about));
    }
  }
}
