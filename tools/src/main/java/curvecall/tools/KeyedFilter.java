package curvecall.tools;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.curve.CurveChecks;
import curvecall.crypto.engine.Engine;
import curvecall.crypto.protection.Suites;
import curvecall.crypto.suite.ecies.Ecies;
import curvecall.crypto.suite.ecies.EciesSuite;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Option;

/** Standard input holds a key file's length in four bytes, that file, and the data to transform. */
abstract class KeyedFilter implements Callable<Integer> {
  abstract byte[] transform(byte[] keyFile, byte[] data) throws BadInputException;

  @Option(names = "--suite", required = true)
  private String suite;

  @Option(names = "--allow-weak")
  private boolean allowWeak;

  Ecies eciesOn(Curve curve) throws BadInputException {
    CurveChecks.Assessment assessment = CurveChecks.assess(curve);
    admit(assessment.weak(), assessment.warnings());
    if (!(Suites.named(suite) instanceof EciesSuite named)) {
      throw new BadInputException("only ecies works outside a call, not " + suite);
    }
    Ecies ecies = named.on(Engine.fastestFor(curve).group(curve));
    List<String> weaknesses = named.description().weaknesses();
    admit(!weaknesses.isEmpty(), weaknesses);
    return ecies;
  }

  /** The runner does this for other commands, but it never sees the curve inside a key file. */
  private void admit(boolean weak, List<String> warnings) throws BadInputException {
    if (weak && !allowWeak) {
      throw new BadInputException(warnings.get(0) + "; --allow-weak uses it all the same");
    }
    warnings.forEach(warning -> System.err.println("warning: " + warning));
  }

  @Override
  public Integer call() throws IOException, BadInputException {
    DataInputStream in = new DataInputStream(System.in);
    byte[] keyFile = in.readNBytes(in.readInt());
    System.out.write(transform(keyFile, in.readAllBytes()));
    System.out.flush();
    return 0;
  }
}
