package curvecall.tools;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.curve.CurvePem;
import curvecall.crypto.curve.Curves;
import curvecall.crypto.curve.ephemeral.EphemeralCurves;
import curvecall.crypto.curve.ephemeral.EphemeralCurves.Derived;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that read, write and derive curves. */
final class CurveCommands {
  record EphemeralEntry(CurveEntry curve, int discriminant) {}

  private CurveCommands() {}

  /**
   * Describes the curves in the file on standard input, the invalid ones too. Several curves are
   * told apart as NAME#their-own-name, or by their place in the file if they have none.
   */
  @Command(name = "read-curves")
  static void read(@Parameters String name) throws IOException, BadInputException {
    List<Curve> curves = Curves.parse(System.in.readAllBytes());
    List<CurveEntry> entries = new ArrayList<>();
    for (Curve curve : curves) {
      boolean distinct =
          !curve.name().isEmpty()
              && curves.stream().filter(other -> other.name().equals(curve.name())).count() == 1;
      String part = distinct ? curve.name() : String.valueOf(entries.size() + 1);
      entries.add(
          CurveEntry.of(curve.called(curves.size() == 1 ? name : name + "#" + part, curve.oid())));
    }
    Main.printJson(entries);
  }

  /** Prints a curve as OpenSSL's EC PARAMETERS. */
  @Command(name = "write-curve")
  static void write(@Parameters String reference) throws IOException, BadInputException {
    Main.printJson(CurvePem.write(Curves.resolve(reference)));
  }

  /** Derives the curve of each seed. The runner has checked that the seeds are hex. */
  @Command
  static void ephemeral(
      @Option(names = "--twist") boolean twistSecure,
      @Parameters(arity = "1..*") List<String> seeds)
      throws IOException {
    List<EphemeralEntry> entries = new ArrayList<>();
    for (String hex : seeds) {
      byte[] seed = HexFormat.of().parseHex(hex);
      Derived derived = EphemeralCurves.derive(seed, twistSecure, EphemeralCurves::sieve);
      entries.add(new EphemeralEntry(CurveEntry.of(derived.curve()), derived.discriminant()));
    }
    Main.printJson(entries);
  }
}
