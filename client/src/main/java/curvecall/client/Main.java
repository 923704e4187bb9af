package curvecall.client;

import curvecall.io.stream.CallThreads;
import curvecall.io.stream.ReceiveWarmup;
import curvecall.io.system.Address;
import curvecall.io.system.Clock;
import curvecall.io.system.ControlPipe;
import curvecall.io.system.Event;
import curvecall.io.system.Health;
import curvecall.io.system.NettySocket;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The client process: warms up, then makes the calls of each order, until its input ends. */
public final class Main {
  /**
   * One call for each folder. They start one by one over the ramp, and then run together. If held,
   * they ask for their streams only after a {@link PlayOrder}.
   */
  record CallsOrder(
      Address server, CallTerms terms, List<Path> folders, long rampMs, boolean held) {}

  /** Opened packets are passed on to each of the addresses. */
  record PlayOrder(List<Address> forwardTo) {}

  record Done() implements Event {}

  private Main() {}

  public static void main(String[] args) {
    ControlPipe.run(ClientOrder.class, Main::run);
  }

  private static void run(ClientOrder settings, ControlPipe pipe) throws Exception {
    pipe.runWhileBusy(settings.protection()::makeKeys);
    if (settings.warmup()) {
      ReceiveWarmup.run(settings.protection(), pipe);
    }
    Health.settle();
    pipe.send(new Event.Ready(null));
    for (CallsOrder order; (order = pipe.nextOrder(CallsOrder.class)) != null; ) {
      call(order, settings, pipe);
      System.gc(); // so that no call pays for the garbage of the one before
      pipe.send(new Done());
    }
  }

  private static void call(CallsOrder order, ClientOrder settings, ControlPipe pipe)
      throws IOException {
    Clock clock = Clock.SYSTEM;
    InetSocketAddress server = order.server().resolve();
    CallThreads shared = new CallThreads(clock);
    List<ClientCall> calls = new ArrayList<>();
    for (Path folder : order.folders()) {
      calls.add(
          new ClientCall(
              settings, order.terms(), folder, server, NettySocket.facing(server), shared, pipe));
    }
    if (order.held()) {
      calls.forEach(ClientCall::hold);
    }
    List<Thread> threads = new ArrayList<>();
    long startNs = clock.nowNs();
    for (ClientCall call : calls) {
      clock.sleepUntil(startNs + threads.size() * order.rampMs() * 1_000_000 / calls.size());
      threads.add(clock.start("call", call::run));
    }
    if (order.held()) {
      PlayOrder play = pipe.requireOrder(PlayOrder.class);
      calls.forEach(call -> call.play(play.forwardTo()));
    }
    for (Thread thread : threads) {
      clock.join(thread);
    }
  }
}
