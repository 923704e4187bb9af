package curvecall.io.system;

import java.util.List;

/** What a process reports to the runner. The record's name, in snake case, names the event. */
public interface Event {
  record Launched(List<String> javaOptions) implements Event {}

  /** Restarts the runner's timeout. */
  record Busy() implements Event {}

  /** The port is null if the process does not listen yet. */
  record Ready(Integer port) implements Event {}
}
