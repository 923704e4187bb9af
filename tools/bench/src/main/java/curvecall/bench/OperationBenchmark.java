package curvecall.bench;

import curvecall.bench.workload.Workload;
import java.io.IOException;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Each fork runs one workload, so no other case has shaped what the JIT makes of it. */
@State(Scope.Thread)
public class OperationBenchmark {
  @Param("")
  public String operation;

  @Param("")
  public String suite;

  @Param("")
  public String curve;

  @Param("")
  public String engine;

  @Param("0")
  public int bytes;

  private Workload workload;
  private int input;

  @Setup
  public void prepare() throws Exception {
    workload = Workload.of(operation, suite, curve, engine, bytes);
  }

  /** The runner lets one fork run at a time, for one iteration. JMH does not time this wait. */
  @Setup(Level.Iteration)
  public void awaitTurn() throws IOException {
    System.out.println("waiting");
    if (System.in.read() < 0) {
      Runtime.getRuntime().halt(1); // the runner is gone
    }
  }

  @Benchmark
  public Object run() throws Exception {
    input = (input + 1) % Workload.INPUTS;
    return workload.run(input);
  }
}
