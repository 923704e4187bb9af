package curvecall.tools;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.curve.Curves;
import curvecall.crypto.curve.Scalar;
import curvecall.crypto.keys.KeyFiles;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Prints a new key pair as JSON, for the runner to store. */
@Command(name = "keygen")
final class Keygen implements Callable<Integer> {
  @Parameters private String reference;

  @Override
  public Integer call() throws IOException, BadInputException {
    Curve curve = Curves.resolve(reference);
    KeyFiles.Private key =
        new KeyFiles.Private(curve, Scalar.source(curve, new SecureRandom()).get());
    return Main.printJson(
        Map.of("private", KeyFiles.write(key), "public", KeyFiles.write(key.publicKey())));
  }
}
