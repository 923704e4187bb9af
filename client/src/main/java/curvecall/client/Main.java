package curvecall.client;

import curvecall.crypto.protection.Protection;
import curvecall.io.Address;
import curvecall.io.Health;
import curvecall.io.Runner;
import java.net.InetSocketAddress;
import java.util.Map;

/** The client process: warms up, waits to be told where the server is, and makes one call. */
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    Runner.serve(Settings.class, Main::call);
  }

  /** Makes keys, warms up, and says that the process is ready. */
  static Protection prepare(Settings settings, Runner runner) throws Exception {
    Protection protection = settings.protection();
    runner.keepWaiting(protection::makeKeys);
    if (settings.warmup()) {
      Warmup.run(protection, runner);
    }
    Health.settle();
    runner.tell("ready", Map.of());
    return protection;
  }

  private static void call(Settings settings, Runner runner) throws Exception {
    Protection protection = prepare(settings, runner);
    InetSocketAddress server = runner.nextOrder(Address.class).resolve();
    new Call(settings, settings.folder(), protection, server, runner).run();
    runner.tell("done", Map.of());
    // A JVM that exits while a thread reads its input takes a third of a second longer.
    runner.awaitStop();
  }
}
