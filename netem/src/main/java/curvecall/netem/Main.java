package curvecall.netem;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import curvecall.io.system.Address;
import curvecall.io.system.ControlPipe;
import curvecall.io.system.Event;
import curvecall.io.system.Health;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** The relay process: shapes a link for each call that the runner names, until its input ends. */
public final class Main {
  private Main() {}

  record RelayOrder(boolean warmup, boolean recorded) {}

  /** Exactly one field is set. {@code close} is the port of a link that is open. */
  record LinkOrder(
      @JsonSetter(nulls = Nulls.SET) RelayLink open,
      @JsonSetter(nulls = Nulls.SET) Integer close) {}

  /**
   * The relay listens on the host, at a port that it chooses for each of {@code clients}. It alters
   * the share {@code tamper} of the media.
   */
  record RelayLink(
      String listenHost,
      Address server,
      byte[] callKey,
      Shape down,
      Shape up,
      @JsonSetter(nulls = Nulls.SET) Replay replayDown,
      @JsonSetter(nulls = Nulls.SET) Replay replayUp,
      long seed,
      int clients,
      double tamper) {}

  /** The first port stands for them all in an order to close. */
  record Listening(List<Integer> ports) implements Event {}

  public static void main(String[] args) {
    ControlPipe.run(RelayOrder.class, Main::relay);
  }

  private static void relay(RelayOrder settings, ControlPipe pipe) throws Exception {
    if (settings.warmup()) {
      Warmup.run(pipe, settings.recorded());
    }
    Health.settle();
    pipe.send(new Event.Ready(null));
    Map<Integer, Relay> byPort = new HashMap<>();
    for (LinkOrder order; (order = pipe.nextOrder(LinkOrder.class)) != null; ) {
      if (order.open() == null) {
        pipe.send(byPort.remove(order.close()).finish());
        continue;
      }
      if (byPort.isEmpty()) {
        System.gc(); // so that the garbage of earlier calls is not collected during this one
      }
      Relay relay = open(order.open());
      List<Integer> ports = relay.addresses().stream().map(InetSocketAddress::getPort).toList();
      byPort.put(ports.get(0), relay);
      pipe.send(new Listening(ports));
    }
  }

  private static Relay open(RelayLink link) throws IOException {
    SplittableRandom random = new SplittableRandom(link.seed());
    // Draws of its own, so that the link's fates are the same with and without tampering.
    SplittableRandom tampering = new SplittableRandom(~link.seed());
    // A conference's packet crosses two links, and is altered only on the way to its listener.
    double tamperUp = link.clients() == 1 ? link.tamper() : 0;
    List<Relay.Models> models = new ArrayList<>();
    for (int client = 0; client < link.clients(); client++) {
      double share = (double) client / link.clients();
      models.add(
          new Relay.Models(
              new Relay.Direction(
                  LinkModel.of(link.down(), link.replayDown(), share, random.split()),
                  new Tamperer(link.tamper(), tampering.nextLong())),
              new Relay.Direction(
                  LinkModel.of(link.up(), link.replayUp(), share, random.split()),
                  new Tamperer(tamperUp, tampering.nextLong()))));
    }
    InetSocketAddress listen = new Address(link.listenHost(), 0).resolve();
    return new Relay(listen, link.server().resolve(), link.callKey(), models);
  }
}
