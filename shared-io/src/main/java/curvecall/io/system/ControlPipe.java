package curvecall.io.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.util.function.Consumer;

/**
 * A measured process's connection to the runner that started it. Orders come as lines of JSON on
 * standard input, which keeps the call key out of {@code ps}, and events go to standard output. The
 * end of the input means stop, so the process cannot outlive the runner however that dies.
 */
public final class ControlPipe {
  private static final long STOP_GRACE_MS = 5000;
  private static final long BUSY_EVERY_MS = 1000;
  private static final String STOPPED = "stopped before the call";

  private final Consumer<String> output;
  private final BoundedQueue<String> orders =
      new BoundedQueue<>(Clock.SYSTEM, Long.MAX_VALUE, order -> 1);
  private volatile boolean stop;

  /** The body of a process. Its settings are the first order. */
  public interface Program<T> {
    void run(T settings, ControlPipe pipe) throws Exception;
  }

  public ControlPipe(Consumer<String> output) {
    this.output = output;
  }

  /** Exits 0 when the program returns, and 1 after a {@link Failed} event if any thread throws. */
  public static <T> void run(Class<T> settingsType, Program<T> program) {
    ControlPipe pipe = new ControlPipe(System.out::println);
    Thread.setDefaultUncaughtExceptionHandler((thread, cause) -> pipe.fail(cause));
    try {
      pipe.send(new Event.Launched(ManagementFactory.getRuntimeMXBean().getInputArguments()));
      Clock.SYSTEM.start("orders", pipe::readOrders);
      program.run(pipe.requireOrder(settingsType), pipe);
      System.exit(0);
    } catch (Exception e) {
      pipe.fail(e);
    }
  }

  /** Waits for an order. Returns null if the input has ended. */
  public <T> T nextOrder(Class<T> type) throws IOException {
    String line = orders.take();
    return line == null ? null : Json.parse(line, type);
  }

  public <T> T requireOrder(Class<T> type) throws IOException {
    T order = nextOrder(type);
    if (order == null) {
      throw new IOException(STOPPED);
    }
    return order;
  }

  public synchronized void send(Event event) throws IOException {
    output.accept(Json.line(event));
  }

  /** Runs work of unknown length, and meanwhile keeps the runner from timing out. */
  public void runWhileBusy(Clock.Task task) throws IOException, InterruptedException {
    Thread worker = Clock.SYSTEM.start("slow work", task);
    for (worker.join(BUSY_EVERY_MS); worker.isAlive(); worker.join(BUSY_EVERY_MS)) {
      if (wantsStop()) {
        throw new IOException(STOPPED);
      }
      send(new Event.Busy());
    }
  }

  public boolean wantsStop() {
    return stop;
  }

  private void readOrders() throws IOException, InterruptedException {
    new BufferedReader(new InputStreamReader(System.in, UTF_8)).lines().forEach(orders::offer);
    orders.close();
    stop = true;
    Thread.sleep(STOP_GRACE_MS);
    throw new IOException("did not stop when asked");
  }

  /** Holds the lock until the process is gone, so that no event can follow this one. */
  private synchronized void fail(Throwable thrown) {
    try {
      send(Failed.of(thrown));
    } catch (IOException e) {
      System.err.println(thrown);
    } finally {
      Runtime.getRuntime().halt(1);
    }
  }
}
