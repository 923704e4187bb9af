package curvecall.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.exc.ValueInstantiationException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * A measured process's line to the runner that started it. Settings come as lines of JSON on
 * standard input, which keeps the call key out of {@code ps}; events go out as lines of JSON. The
 * end of standard input means stop, so the process cannot outlive the runner however that dies.
 */
public final class Runner {
  private static final long STOP_GRACE_MS = 5000;
  private static final long BUSY_EVERY_MS = 1000;
  private static final ObjectMapper JSON =
      new ObjectMapper().setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);

  private final BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
  private final BlockingQueue<Optional<String>> orders = new LinkedBlockingQueue<>();
  private final CompletableFuture<Void> stop = new CompletableFuture<>();

  /** The body of a process. */
  public interface Program<T> {
    void run(T settings, Runner runner) throws Exception;
  }

  private Runner() {}

  /**
   * Exits 0 when the program returns, and 1 with a last line that says why when any thread fails.
   */
  public static <T> void serve(Class<T> settingsType, Program<T> program) {
    Thread.setDefaultUncaughtExceptionHandler((thread, cause) -> fail(cause));
    try {
      Runner runner = new Runner();
      startDaemon("runner", runner::watchInput);
      runner.tell("java_options", ManagementFactory.getRuntimeMXBean().getInputArguments());
      program.run(runner.nextOrder(settingsType), runner);
      System.exit(0);
    } catch (Exception e) {
      fail(e);
    }
  }

  /** Work for a thread of its own. */
  public interface Task {
    void run() throws Exception;
  }

  /** If the task throws, the process fails. */
  public static Thread startDaemon(String name, Task task) {
    Thread thread =
        new Thread(
            () -> {
              try {
                task.run();
              } catch (Exception e) {
                throw new CompletionException(e);
              }
            },
            name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  public static void writeJson(Path file, Object value) throws IOException {
    JSON.writerWithDefaultPrettyPrinter().writeValue(file.toFile(), value);
  }

  public <T> T nextOrder(Class<T> type) throws IOException, InterruptedException {
    return JSON.readValue(
        orders.take().orElseThrow(() -> new IOException("stopped before the call")), type);
  }

  public void tell(String event, Object details) throws IOException {
    System.out.println(JSON.writeValueAsString(Map.of("event", event, "details", details)));
  }

  /** Does work of no known length. Each event restarts the runner's wait for the process. */
  public void keepWaiting(Task task) throws IOException, InterruptedException {
    Thread worker = startDaemon("slow work", task);
    for (worker.join(BUSY_EVERY_MS); worker.isAlive(); worker.join(BUSY_EVERY_MS)) {
      if (wantsStop()) {
        throw new IOException("stopped before the call");
      }
      tell("busy", Map.of());
    }
  }

  public boolean wantsStop() {
    return stop.isDone();
  }

  public void awaitStop() {
    stop.join();
  }

  private void watchInput() throws IOException, InterruptedException {
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      orders.add(Optional.of(line));
    }
    orders.add(Optional.empty());
    stop.complete(null);
    Thread.sleep(STOP_GRACE_MS);
    fail(new IOException("did not stop when asked"));
  }

  /** The cause in one line. If it is a bug, its stack trace goes to standard error first. */
  public static String describe(Throwable thrown) {
    Throwable cause =
        thrown instanceof CompletionException
                || thrown instanceof UncheckedIOException
                || thrown instanceof ValueInstantiationException
            ? thrown.getCause()
            : thrown;
    boolean bug = cause instanceof RuntimeException || cause instanceof Error;
    if (bug) {
      cause.printStackTrace();
    }
    return bug || cause.getMessage() == null ? cause.toString() : cause.getMessage();
  }

  private static void fail(Throwable thrown) {
    System.err.println(describe(thrown));
    Runtime.getRuntime().halt(1);
  }
}
