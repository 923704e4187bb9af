package curvecall.tools;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.curve.CurveChecks;
import curvecall.crypto.curve.Curves;
import curvecall.crypto.curve.Scalar;
import curvecall.crypto.engine.Engine;
import curvecall.crypto.keys.KeyFiles;
import curvecall.crypto.protection.Suites;
import curvecall.crypto.suite.ecies.Ecies;
import curvecall.crypto.suite.ecies.EciesSuite;
import java.io.DataInputStream;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that make and use key files. */
final class KeyCommands {
  private KeyCommands() {}

  /** Prints a new key pair, for the runner to store. */
  @Command
  static void keygen(@Parameters String reference) throws IOException, BadInputException {
    Curve curve = Curves.resolve(reference);
    var key = new KeyFiles.Private(curve, Scalar.source(curve, new SecureRandom()).get());
    Main.printJson(
        Map.of("private", KeyFiles.write(key), "public", KeyFiles.write(key.publicKey())));
  }

  /** Says whether the file on standard input holds a key. */
  @Command(name = "holds-key")
  static void holdsKey() throws IOException {
    Main.printJson(KeyFiles.holdsKey(System.in.readAllBytes()));
  }

  @Command
  static void encrypt(
      @Option(names = "--suite", required = true) String suite,
      @Option(names = "--allow-weak") boolean allowWeak)
      throws IOException, BadInputException {
    Input input = Input.read();
    KeyFiles.Public key = KeyFiles.readPublic(input.keyFile());
    Ecies ecies = eciesOn(key.curve(), suite, allowWeak);
    System.out.write(ecies.encrypt(key.point(), input.data(), new SecureRandom()));
  }

  @Command
  static void decrypt(
      @Option(names = "--suite", required = true) String suite,
      @Option(names = "--allow-weak") boolean allowWeak)
      throws IOException, BadInputException {
    Input input = Input.read();
    KeyFiles.Private key = KeyFiles.readPrivate(input.keyFile());
    System.out.write(eciesOn(key.curve(), suite, allowWeak).decrypt(key.scalar(), input.data()));
  }

  /** Standard input holds a key file's length in four bytes, that file, and then the data. */
  private record Input(byte[] keyFile, byte[] data) {
    static Input read() throws IOException {
      DataInputStream in = new DataInputStream(System.in);
      return new Input(in.readNBytes(in.readInt()), in.readAllBytes());
    }
  }

  private static Ecies eciesOn(Curve curve, String suite, boolean allowWeak)
      throws BadInputException {
    CurveChecks.Assessment assessment = CurveChecks.assess(curve);
    refuseOrWarn(assessment.weak() && !allowWeak, assessment.warnings());
    if (!(Suites.named(suite) instanceof EciesSuite named)) {
      throw new BadInputException("only ecies works outside a call, not " + suite);
    }
    Ecies ecies = named.on(Engine.defaultFor(curve).group(curve));
    List<String> weaknesses = named.description().weaknesses();
    refuseOrWarn(!weaknesses.isEmpty() && !allowWeak, weaknesses);
    return ecies;
  }

  /** For other commands the runner handles weak choices, but it cannot see a key file's curve. */
  private static void refuseOrWarn(boolean refuse, List<String> warnings) throws BadInputException {
    if (refuse) {
      throw new BadInputException(warnings.get(0) + "; --allow-weak uses it all the same");
    }
    warnings.forEach(warning -> System.err.println("warning: " + warning));
  }
}
