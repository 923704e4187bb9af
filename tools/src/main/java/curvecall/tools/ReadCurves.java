package curvecall.tools;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.curve.Curves;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Describes the curves in the file on standard input, the invalid ones too. */
@Command(name = "read-curves")
final class ReadCurves implements Callable<Integer> {
  @Parameters private String name;

  /** Several curves are told apart as NAME#their-own-name, or by their place if they have none. */
  @Override
  public Integer call() throws IOException, BadInputException {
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
    return Main.printJson(entries);
  }
}
