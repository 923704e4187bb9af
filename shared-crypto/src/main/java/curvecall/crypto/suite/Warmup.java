package curvecall.crypto.suite;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.engine.Engine;
import java.security.SecureRandom;
import java.util.List;

/** What a process must run before a call, so that the JIT has compiled the suite's code. */
public interface Warmup {
  /** How many packets to send through a throw-away call. */
  int packets(Engine engine);

  /** Variants to warm up first, because they always run code that this suite seldom runs. */
  default List<Suite> earlierStages() {
    return List.of();
  }

  /** Runs the code that the packets of a single call would not make hot. */
  default void run(Curve curve, Engine engine, SecureRandom random) throws BadInputException {}
}
