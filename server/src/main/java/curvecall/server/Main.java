package curvecall.server;

import curvecall.crypto.protection.Protection;
import curvecall.io.Health;
import curvecall.io.Runner;
import curvecall.io.UdpSocket;
import java.util.List;
import java.util.Map;

/** The server process: warms up, then answers calls until the runner stops it. */
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    Runner.serve(Settings.class, Main::serve);
  }

  private static void serve(Settings settings, Runner runner) throws Exception {
    List<Protection> offered = settings.protections();
    try (UdpSocket socket = new UdpSocket(settings.listen().resolve())) {
      runner.keepWaiting(() -> offered.forEach(Protection::makeKeys));
      if (settings.warmup()) {
        Warmup.run(offered, settings, runner);
      }
      Switchboard switchboard = new Switchboard(settings, offered, socket, runner);
      socket.listen(switchboard);
      Health.settle();
      runner.tell("ready", Map.of("port", socket.address().getPort()));
      runner.awaitStop();
      switchboard.close();
    }
  }
}
