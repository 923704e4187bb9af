package curvecall.client;

import curvecall.crypto.protection.Protection;
import curvecall.io.Address;
import curvecall.io.Clock;
import curvecall.io.Runner;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The client process of {@code capacity}: for each order, many ordinary calls at once. */
public final class Crowd {
  /** Each call gets a numbered folder. They start one by one, over the ramp. */
  record Order(Address server, int calls, long rampMs, Path folder) {}

  private Crowd() {}

  public static void main(String[] args) {
    Runner.serve(Settings.class, Crowd::call);
  }

  private static void call(Settings settings, Runner runner) throws Exception {
    Protection protection = Main.prepare(settings, runner);
    while (!runner.wantsStop()) {
      Order order = runner.nextOrder(Order.class);
      List<Call> calls = new ArrayList<>();
      for (int i = 0; i < order.calls(); i++) {
        Path folder = Files.createDirectories(order.folder().resolve(String.valueOf(i)));
        calls.add(new Call(settings, folder, protection, order.server().resolve(), runner));
      }
      List<Thread> threads = new ArrayList<>();
      long startNs = Clock.nowNs();
      for (Call call : calls) {
        Clock.parkUntil(startNs + threads.size() * order.rampMs() * 1_000_000 / calls.size());
        threads.add(Runner.startDaemon("call", call::run));
      }
      for (Thread thread : threads) {
        thread.join();
      }
      runner.tell("done", Map.of());
    }
  }
}
