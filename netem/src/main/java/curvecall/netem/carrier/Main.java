package curvecall.netem.carrier;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import curvecall.io.system.Clock;
import curvecall.io.system.ControlPipe;
import curvecall.io.system.Event;
import curvecall.io.system.Health;
import curvecall.netem.LinkModel;
import curvecall.netem.Relay;
import curvecall.netem.Replay;
import curvecall.netem.Shape;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;

/** The process that carries one call between two programs, until its input ends. */
public final class Main {
  private static final long DRAIN_STEP_NS = 20_000_000;

  private Main() {}

  /** The devices are descriptors that this process has inherited, of TUN devices or sockets. */
  record CarrierOrder(
      int serverDevice,
      int clientDevice,
      boolean areSockets,
      Shape down,
      Shape up,
      @JsonSetter(nulls = Nulls.SET) Replay replayDown,
      @JsonSetter(nulls = Nulls.SET) Replay replayUp,
      long seed,
      Path journal,
      int keptBytes) {}

  /** Answered once all that has entered the link so far has left it. */
  record DrainOrder() {}

  record Drained() implements Event {}

  record MediaBegan(boolean up) implements Event {}

  public static void main(String[] args) {
    ControlPipe.run(CarrierOrder.class, Main::carry);
  }

  private static void carry(CarrierOrder order, ControlPipe pipe) throws Exception {
    // Always, as the first packets would otherwise wait while this code loads.
    Warmup.run(order.replayDown() != null);
    new ControlPipe(line -> {}).send(new MediaBegan(false));
    Health.settle();
    // Drawn as the relay draws them, so that a block's arms meet the same fates.
    SplittableRandom random = new SplittableRandom(order.seed());
    LinkModel down = LinkModel.of(order.down(), order.replayDown(), 0, random.split());
    LinkModel up = LinkModel.of(order.up(), order.replayUp(), 0, random.split());
    Relay.Counts counts;
    try (Journal journal = new Journal(Files.newOutputStream(order.journal()), order.keptBytes())) {
      Carrier carrier =
          new Carrier(
              device(order.serverDevice(), order.areSockets()),
              device(order.clientDevice(), order.areSockets()),
              down,
              up,
              journal,
              isUp -> pipe.send(new MediaBegan(isUp)));
      carrier.start();
      pipe.send(new Event.Ready(null));
      while (pipe.nextOrder(DrainOrder.class) != null) {
        long endNs = carrier.lastDueNs() + DRAIN_STEP_NS;
        while (endNs - Clock.SYSTEM.nowNs() > 0 && !pipe.wantsStop()) {
          Clock.SYSTEM.park(DRAIN_STEP_NS);
        }
        pipe.send(new Drained());
      }
      counts = carrier.finish();
    }
    pipe.send(counts);
  }

  /** Java 17 has no public way to use a descriptor by its number. */
  private static Carrier.Device device(int number, boolean isSocket)
      throws ReflectiveOperationException {
    FileDescriptor descriptor = new FileDescriptor();
    Field field = FileDescriptor.class.getDeclaredField("fd");
    field.setAccessible(true);
    field.setInt(descriptor, number);
    var device =
        new Carrier.Device(new FileInputStream(descriptor), new FileOutputStream(descriptor));
    return isSocket ? Sockets.asDevice(device) : device;
  }
}
