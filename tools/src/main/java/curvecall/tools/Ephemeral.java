package curvecall.tools;

import curvecall.crypto.curve.ephemeral.EphemeralCurves;
import curvecall.crypto.curve.ephemeral.EphemeralCurves.Derived;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The curve of each seed, which the runner has checked to be hex. */
@Command(name = "ephemeral")
final class Ephemeral implements Callable<Integer> {
  record Answer(CurveEntry curve, int discriminant) {}

  @Option(names = "--twist")
  private boolean twistSecure;

  @Parameters(arity = "1..*")
  private List<String> seeds;

  @Override
  public Integer call() throws IOException {
    return Main.printJson(seeds.stream().map(this::answer).toList());
  }

  private Answer answer(String seed) {
    Derived derived =
        EphemeralCurves.derive(HexFormat.of().parseHex(seed), twistSecure, EphemeralCurves::sieve);
    return new Answer(CurveEntry.of(derived.curve()), derived.discriminant());
  }
}
