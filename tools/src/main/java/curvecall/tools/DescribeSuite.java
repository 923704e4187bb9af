package curvecall.tools;

import curvecall.crypto.BadInputException;
import curvecall.crypto.protection.Suites;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Reads the user's spelling of a suite with options. */
@Command(name = "suite")
final class DescribeSuite implements Callable<Integer> {
  @Parameters private String spelled;

  @Override
  public Integer call() throws IOException, BadInputException {
    return Main.printJson(SuiteEntry.of(Suites.named(spelled)));
  }
}
