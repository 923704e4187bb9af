package curvecall.tools;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import curvecall.crypto.BadInputException;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The Java half of the {@code curvecall} command, which owns the help text and calls this. */
@Command(name = "tools")
public final class Main {
  private static final List<Class<?>> COMMANDS =
      List.of(Catalogue.class, CurveCommands.class, KeyCommands.class, PacketCommands.class);

  private Main() {}

  public static void main(String[] args) {
    CommandLine line = new CommandLine(new Main());
    for (Class<?> group : COMMANDS) {
      CommandLine.getCommandMethods(group, null).forEach(line::addSubcommand);
    }
    line.setExpandAtFiles(false).setExecutionExceptionHandler(Main::explain);
    int exitCode = line.execute(args);
    System.out.flush();
    System.exit(exitCode);
  }

  private static int explain(Exception problem, CommandLine command, CommandLine.ParseResult parsed)
      throws Exception {
    if (!(problem instanceof BadInputException)) {
      throw problem;
    }
    System.err.println(problem.getMessage());
    return CommandLine.ExitCode.USAGE;
  }

  static void printJson(Object value) throws IOException {
    System.out.println(
        new ObjectMapper()
            .setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
            .writeValueAsString(value));
  }
}
