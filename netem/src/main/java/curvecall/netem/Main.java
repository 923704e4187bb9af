package curvecall.netem;

import curvecall.io.system.Address;
import curvecall.io.system.ControlPipe;
import curvecall.io.system.Event;
import curvecall.io.system.Health;
import java.net.InetSocketAddress;
import java.util.SplittableRandom;

/** The relay process: shapes one client's traffic until the runner stops it. */
public final class Main {
  private Main() {}

  /** The relay listens on the host, at a port that it chooses. */
  record RelayOrder(String listenHost, Shape down, Shape up, long seed, boolean warmup) {}

  record Listening(int port) implements Event {}

  public static void main(String[] args) {
    ControlPipe.run(RelayOrder.class, Main::relay);
  }

  private static void relay(RelayOrder settings, ControlPipe pipe) throws Exception {
    if (settings.warmup()) {
      Warmup.run(settings.down(), pipe);
    }
    Health.settle();
    pipe.send(new Event.Ready(null));
    InetSocketAddress server = pipe.requireOrder(Address.class).resolve();
    SplittableRandom random = new SplittableRandom(settings.seed());
    LinkModel down = new NetemModel(settings.down(), random.split());
    LinkModel up = new NetemModel(settings.up(), random.split());
    Relay relay = new Relay(new Address(settings.listenHost(), 0).resolve(), server, down, up);
    pipe.send(new Listening(relay.address().getPort()));
    pipe.awaitStop();
    pipe.send(relay.finish());
  }
}
