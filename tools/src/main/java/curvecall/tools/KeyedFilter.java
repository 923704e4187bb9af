package curvecall.tools;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.curve.CurveChecks;
import curvecall.crypto.engine.Engine;
import curvecall.crypto.protection.Suites;
import curvecall.crypto.suite.ecies.Ecies;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Option;

/** Standard input holds a key file, behind its length, and then the data to transform. */
abstract class KeyedFilter implements Callable<Integer> {
  abstract byte[] transform(byte[] keyFile, byte[] data) throws BadInputException;

  @Option(names = "--suite", required = true)
  private String suite;

  @Option(names = "--allow-weak")
  private boolean allowWeak;

  Ecies eciesOn(Curve curve) throws BadInputException {
    CurveChecks.admit(curve, allowWeak)
        .forEach(warning -> System.err.println("warning: " + warning));
    Ecies ecies = Ecies.spelled(suite, Engine.fastestFor(curve).group(curve));
    for (String weakness : Suites.named(suite).weaknesses()) {
      if (!allowWeak) {
        throw BadInputException.insecure(weakness);
      }
      System.err.println("warning: " + weakness);
    }
    return ecies;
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
