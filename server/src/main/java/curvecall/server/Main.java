package curvecall.server;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import curvecall.crypto.protection.Protection;
import curvecall.io.call.HandshakeWarmup;
import curvecall.io.call.WildcardSocket;
import curvecall.io.stream.ReceiveWarmup;
import curvecall.io.stream.SendWarmup;
import curvecall.io.system.Clock;
import curvecall.io.system.ControlPipe;
import curvecall.io.system.Event;
import curvecall.io.system.Health;
import curvecall.io.system.NettySocket;
import curvecall.io.system.UdpSocket;
import curvecall.rtp.handshake.CallKey;
import curvecall.rtp.handshake.CallKind.Flow;
import java.io.IOException;
import java.net.InetSocketAddress;

/** The server process: warms up, then answers calls until the runner stops it. */
public final class Main {
  /** Ends any call that is running. For the phase, see {@link curvecall.io.stream.Pacing}. */
  record NextCall(@JsonSetter(nulls = Nulls.SET) Long phaseNs) {}

  private Main() {}

  public static void main(String[] args) {
    ControlPipe.run(ServerOrder.class, Main::serve);
  }

  private static void serve(ServerOrder settings, ControlPipe pipe) throws Exception {
    try (UdpSocket socket = openSocket(settings)) {
      pipe.runWhileBusy(() -> settings.protections().forEach(Protection::makeKeys));
      if (settings.warmup()) {
        warmUp(settings, pipe);
      }
      CallDispatcher dispatcher = new CallDispatcher(settings, socket, Clock.SYSTEM, pipe);
      socket.listen(dispatcher);
      Health.settle();
      Event.Ready ready = new Event.Ready(socket.address().getPort());
      pipe.send(ready);
      for (NextCall order; (order = pipe.nextOrder(NextCall.class)) != null; ) {
        dispatcher.hangUp();
        dispatcher.setPhase(order.phaseNs());
        System.gc(); // so that no call pays for the garbage of the one before
        pipe.send(ready);
      }
      dispatcher.close();
    }
  }

  private static UdpSocket openSocket(ServerOrder settings) throws IOException {
    InetSocketAddress local = settings.listen().resolve();
    return local.getAddress().isAnyLocalAddress()
        ? new WildcardSocket(local, new CallKey(settings.callKey()))
        : new NettySocket(local);
  }

  private static void warmUp(ServerOrder settings, ControlPipe pipe) throws Exception {
    for (Protection protection : settings.protections()) {
      if (settings.flow() == Flow.TWO_WAY) {
        ReceiveWarmup.run(protection, pipe);
      } else {
        protection.warmUp();
      }
      HandshakeWarmup.run(protection, settings.setupOnly());
    }
    if (settings.flow() == Flow.CONFERENCE) {
      for (ServerOrder.Offer offer : settings.offers()) {
        ForwardingWarmup.run(offer, pipe);
      }
      return;
    }
    SendWarmup.runAll(
        settings.offers().stream().map(offer -> offer.warmup(settings.precompute())).toList(),
        pipe);
  }
}
