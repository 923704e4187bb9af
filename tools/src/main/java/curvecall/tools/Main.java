package curvecall.tools;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import curvecall.crypto.BadInputException;
import java.io.IOException;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The Java half of the {@code curvecall} command, which owns the help text and calls this. */
@Command(
    name = "tools",
    subcommands = {
      Catalogue.class,
      Ephemeral.class,
      ReadCurves.class,
      WriteCurve.class,
      DescribeSuite.class,
      Fit.class,
      CutJpeg.class,
      Keygen.class,
      HoldsKey.class,
      Encrypt.class,
      Decrypt.class
    })
public final class Main {
  private static final int BAD_INPUT = 2;

  private Main() {}

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new Main())
            .setExpandAtFiles(false)
            .setExecutionExceptionHandler(Main::explain)
            .execute(args));
  }

  private static int explain(Exception problem, CommandLine command, CommandLine.ParseResult parsed)
      throws Exception {
    if (!(problem instanceof BadInputException)) {
      throw problem;
    }
    System.err.println(problem.getMessage());
    return BAD_INPUT;
  }

  static int printJson(Object value) throws IOException {
    System.out.println(
        new ObjectMapper()
            .setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
            .writeValueAsString(value));
    return 0;
  }
}
