package curvecall.client;

import curvecall.crypto.BadInputException;
import curvecall.crypto.protection.Protection;
import curvecall.io.call.DialledSocket;
import curvecall.io.endpoint.HandshakeWarmup;
import curvecall.io.stream.CallThreads;
import curvecall.io.stream.ReceiveWarmup;
import curvecall.io.stream.SendWarmup;
import curvecall.io.system.Clock;
import curvecall.io.system.ControlPipe;
import curvecall.io.system.Event;
import curvecall.io.system.Health;
import java.io.IOException;

/** The client process: warms up, then makes the calls of each order, until its input ends. */
public final class Main {
  record Done() implements Event {}

  /** Handshakes start at least this many times their cost apart, so that few wait for a core. */
  private static final int COSTS_IN_A_GAP = 4;

  private Main() {}

  public static void main(String[] args) {
    ControlPipe.run(ClientOrder.class, Main::run);
  }

  private static void run(ClientOrder settings, ControlPipe pipe) throws Exception {
    pipe.runWhileBusy(settings.protection()::makeKeys);
    if (settings.options().warmup()) {
      warmUp(settings, pipe);
    }
    Health.settle();
    pipe.send(new Event.Ready(null));
    for (CallsOrder order; (order = pipe.nextOrder(CallsOrder.class)) != null; ) {
      var context = new ClientContext(settings, order.terms(), new CallThreads(Clock.SYSTEM), pipe);
      new Calls(context, order, server -> new DialledSocket(server, settings.callKey()))
          .run(leastGapNs(order, settings.protection()));
      System.gc(); // so that no call pays for the garbage of the one before
      pipe.send(new Done());
    }
  }

  private static void warmUp(ClientOrder settings, ControlPipe pipe) throws Exception {
    Protection protection = settings.protection();
    boolean precompute = settings.options().precompute();
    ReceiveWarmup.run(protection, pipe);
    SendWarmup.runAll(
        settings.media().stream().map(each -> each.warmup(protection, precompute)).toList(), pipe);
    HandshakeWarmup.run(protection, settings.options().topology());
  }

  private static long leastGapNs(CallsOrder order, Protection protection)
      throws IOException, BadInputException {
    boolean timesHandshakes = order.tolerant() && order.folders().size() > 1;
    return timesHandshakes ? COSTS_IN_A_GAP * HandshakeWarmup.costNs(protection) : 0;
  }
}
