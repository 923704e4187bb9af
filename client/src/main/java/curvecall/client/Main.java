package curvecall.client;

import curvecall.crypto.BadInputException;
import curvecall.io.call.DialledSocket;
import curvecall.io.call.HandshakeWarmup;
import curvecall.io.stream.CallThreads;
import curvecall.io.stream.ReceiveWarmup;
import curvecall.io.stream.SendWarmup;
import curvecall.io.system.Address;
import curvecall.io.system.Clock;
import curvecall.io.system.ControlPipe;
import curvecall.io.system.Event;
import curvecall.io.system.Health;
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
   *
   * <p>If there are ports, the one folder gets {@link ManyCalls}, one to each port of that host. A
   * {@link Rehearsal} also takes one folder.
   */
  record CallsOrder(
      Address server,
      CallTerms terms,
      List<Path> folders,
      long rampMs,
      boolean held,
      List<Integer> ports,
      boolean inTurn,
      boolean rehearsal) {}

  /** Opened packets are passed on to each of the addresses. */
  record PlayOrder(List<Address> forwardTo) {}

  record Done() implements Event {}

  /** Handshakes start at least this many times their cost apart, so that few wait for a core. */
  private static final int COSTS_IN_A_GAP = 4;

  private Main() {}

  public static void main(String[] args) {
    ControlPipe.run(ClientOrder.class, Main::run);
  }

  private static void run(ClientOrder settings, ControlPipe pipe) throws Exception {
    pipe.runWhileBusy(settings.protection()::makeKeys);
    if (settings.warmup()) {
      ReceiveWarmup.run(settings.protection(), pipe);
      SendWarmup.runAll(settings.sendWarmups(), pipe);
      HandshakeWarmup.run(settings.protection(), settings.setupOnly());
    }
    Health.settle();
    pipe.send(new Event.Ready(null));
    for (CallsOrder order; (order = pipe.nextOrder(CallsOrder.class)) != null; ) {
      var context = new ClientContext(settings, order.terms(), new CallThreads(Clock.SYSTEM), pipe);
      if (order.rehearsal()) {
        InetSocketAddress server = order.server().resolve();
        Rehearsal.run(
            context,
            order.folders().get(0),
            server,
            () -> new DialledSocket(server, context.settings().callKey()));
      } else if (order.ports().isEmpty()) {
        call(order, context);
      } else {
        callMany(order, context);
      }
      System.gc(); // so that no call pays for the garbage of the one before
      pipe.send(new Done());
    }
  }

  private static void callMany(CallsOrder order, ClientContext context)
      throws IOException, BadInputException {
    List<ManyCalls.Endpoint> endpoints = new ArrayList<>();
    for (int port : order.ports()) {
      InetSocketAddress server = new Address(order.server().host(), port).resolve();
      endpoints.add(
          new ManyCalls.Endpoint(server, new DialledSocket(server, context.settings().callKey())));
    }
    ManyCalls calls = new ManyCalls(context, order.folders().get(0), endpoints);
    if (!context.settings().setupOnly()) {
      calls.confer();
      return;
    }
    long costNs = HandshakeWarmup.costNs(context.protection());
    long gapNs = Math.max(order.rampMs() * 1_000_000 / endpoints.size(), COSTS_IN_A_GAP * costNs);
    calls.shakeHands(gapNs, order.inTurn());
  }

  private static void call(CallsOrder order, ClientContext context) throws IOException {
    Clock clock = context.clock();
    InetSocketAddress server = order.server().resolve();
    List<ClientCall> calls = new ArrayList<>();
    for (Path folder : order.folders()) {
      calls.add(
          new ClientCall(
              context, folder, server, new DialledSocket(server, context.settings().callKey())));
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
      PlayOrder play = context.pipe().requireOrder(PlayOrder.class);
      calls.forEach(call -> call.play(play.forwardTo()));
    }
    for (Thread thread : threads) {
      clock.join(thread);
    }
  }
}
