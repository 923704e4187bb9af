package curvecall.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import curvecall.bench.workload.Case;
import curvecall.bench.workload.PaperCases;
import curvecall.bench.workload.Peers;
import curvecall.bench.workload.RsaFromPrimes;
import curvecall.bench.workload.Workload;
import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curves;
import curvecall.crypto.engine.Engine;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The Java half of {@code curvecall bench}. Each command prints one line of JSON. */
@Command(name = "bench")
public final class Main {
  record Measurement(List<Double> iterationsUs, double allocatedBytes) {}

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new Main()).setExecutionExceptionHandler(Main::refuse).execute(args));
  }

  private static int refuse(Exception cause, CommandLine line, CommandLine.ParseResult parsed)
      throws Exception {
    if (!(cause instanceof BadInputException)) {
      throw cause;
    }
    System.err.println(cause.getMessage());
    return CommandLine.ExitCode.USAGE;
  }

  @Command
  void cases(
      @Option(names = "--suite", required = true) List<String> suites,
      @Option(names = "--plugin") List<String> plugins,
      @Parameters(arity = "1..*") List<String> curves)
      throws Exception {
    print(
        Map.of(
            "cases",
            Case.all(suites, curves, plugins == null ? List.of() : plugins),
            "peers",
            Peers.ALL,
            "ops",
            Workload.OPERATIONS));
  }

  /** This JVM is the fork, so that it can take its turns from the runner. */
  @Command
  void measure(
      @Parameters String operation,
      @Parameters String suite,
      @Parameters String curve,
      @Parameters String engine,
      @Parameters String bytes,
      @Parameters int warmups,
      @Parameters int iterations,
      @Parameters int iterationMs)
      throws Exception {
    RunResult result =
        new org.openjdk.jmh.runner.Runner(
                new OptionsBuilder()
                    .include(OperationBenchmark.class.getName())
                    .param("operation", operation)
                    .param("suite", suite)
                    .param("curve", curve)
                    .param("engine", engine)
                    .param("bytes", bytes)
                    .mode(Mode.AverageTime)
                    .timeUnit(TimeUnit.MICROSECONDS)
                    .operationsPerInvocation(Workload.timesInARun(operation))
                    .forks(0)
                    .warmupIterations(warmups)
                    .warmupTime(TimeValue.milliseconds(iterationMs))
                    .measurementIterations(iterations)
                    .measurementTime(TimeValue.milliseconds(iterationMs))
                    .addProfiler(GCProfiler.class)
                    .shouldFailOnError(true)
                    .verbosity(VerboseMode.SILENT)
                    .build())
            .runSingle();
    print(
        new Measurement(
            result.getAggregatedResult().getIterationResults().stream()
                .map(each -> each.getPrimaryResult().getScore())
                .toList(),
            result.getSecondaryResults().get("gc.alloc.rate.norm").getStatistics().getMin()));
  }

  @Command
  void timing(
      @Parameters String operation,
      @Parameters String curve,
      @Parameters String engine,
      @Parameters int runs)
      throws Exception {
    print(TimingCheck.run(Curves.resolve(curve), Engine.named(engine), operation, runs));
  }

  @Command
  void ephemeral(@Parameters int seeds) throws IOException {
    print(EphemeralTimes.measure(seeds));
  }

  /** Reads {@link PaperCases} from standard input, as {@code sizes} does. */
  @Command
  void interleave(@Parameters int warmupMs, @Parameters int rounds, @Parameters int turnMs)
      throws Exception {
    print(InterleavedTimer.run(PaperCases.read(System.in).workloads(), warmupMs, rounds, turnMs));
  }

  @Command
  void sizes() throws Exception {
    print(PaperCases.read(System.in).sealedLengths());
  }

  @Command(name = "rsa-primes")
  void rsaPrimes(@Parameters int bits) throws Exception {
    print(RsaFromPrimes.primes(bits));
  }

  private static void print(Object value) throws IOException {
    System.out.println(
        new ObjectMapper()
            .setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
            .writeValueAsString(value));
  }
}
