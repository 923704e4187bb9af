package curvecall.tools;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.curve.Curves;
import curvecall.crypto.curve.ephemeral.EphemeralCurves;
import curvecall.crypto.curve.ephemeral.EphemeralCurves.Derived;
import curvecall.crypto.engine.Engine;
import curvecall.crypto.engine.jni.CurveDescription;
import java.util.ArrayList;
import java.util.List;

/** The commands that read and derive curves. */
final class CurveCommands {
  record EphemeralEntry(CurveEntry curve, int discriminant) {}

  private CurveCommands() {}

  /**
   * Describes the curves in a file, the invalid ones too. Several curves are told apart as
   * NAME#their-own-name, or by their place in the file if they have none.
   */
  static List<CurveEntry> read(String name, byte[] file) throws BadInputException {
    List<Curve> curves = Curves.parse(file);
    List<CurveEntry> entries = new ArrayList<>();
    for (Curve curve : curves) {
      boolean distinct =
          !curve.name().isEmpty()
              && curves.stream().filter(other -> other.name().equals(curve.name())).count() == 1;
      String part = distinct ? curve.name() : String.valueOf(entries.size() + 1);
      entries.add(
          CurveEntry.of(curve.called(curves.size() == 1 ? name : name + "#" + part, curve.oid())));
    }
    return entries;
  }

  static byte[] describeNatively(Curve curve) throws BadInputException {
    if (!Engine.NATIVE.supports(curve)) {
      throw new BadInputException(
          "%s does not fit the native engine, which is the only one in a browser"
              .formatted(curve.name()));
    }
    return CurveDescription.of(curve);
  }

  static EphemeralEntry ephemeral(byte[] seed, boolean twistSecure) {
    Derived derived = EphemeralCurves.derive(seed, twistSecure, EphemeralCurves::sieve);
    return new EphemeralEntry(CurveEntry.of(derived.curve()), derived.discriminant());
  }
}
