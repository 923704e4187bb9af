package curvecall.tools;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.CurvePem;
import curvecall.crypto.curve.Curves;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Prints a curve as OpenSSL's EC PARAMETERS. */
@Command(name = "write-curve")
final class WriteCurve implements Callable<Integer> {
  @Parameters private String reference;

  @Override
  public Integer call() throws IOException, BadInputException {
    return Main.printJson(CurvePem.write(Curves.resolve(reference)));
  }
}
