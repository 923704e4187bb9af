package curvecall.client;

import curvecall.crypto.BadInputException;
import curvecall.io.system.Clock;
import curvecall.io.system.UdpSocket;
import curvecall.rtp.handshake.CallKind;
import curvecall.rtp.handshake.CallKind.Flow;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Real handshakes with the real server, which count in no figure. Without them, a process's first
 * call would be timed while both ends load and interpret the code that sets it up.
 */
public final class Rehearsal {
  private static final int LEAST_ROUNDS = 2;
  private static final int MOST_ROUNDS = 20;
  private static final long MOST_NS = 500_000_000;

  private final ClientContext context;
  private final InetSocketAddress server;
  private final Sockets sockets;
  private final CallLogs logs;
  private final AtomicReference<Exception> failure = new AtomicReference<>();

  /** Opens a socket for each handshake. */
  public interface Sockets {
    UdpSocket open() throws IOException;
  }

  private Rehearsal(
      ClientContext context, InetSocketAddress server, Sockets sockets, CallLogs logs) {
    this.context = context;
    this.server = server;
    this.sockets = sockets;
    this.logs = logs;
  }

  /** The folder takes its logs. It fails as a call would, if the server refuses or is silent. */
  public static void run(
      ClientContext context, Path folder, InetSocketAddress server, Sockets sockets)
      throws Exception {
    Clock clock = context.clock();
    try (CallLogs logs = new CallLogs(context, folder)) {
      Rehearsal rehearsal = new Rehearsal(context, server, sockets, logs);
      long startNs = clock.nowNs();
      for (int done = 0; wantsMore(done, clock.nowNs() - startNs); done++) {
        rehearsal.round();
      }
    }
  }

  private static boolean wantsMore(int done, long elapsedNs) {
    return done < LEAST_ROUNDS || (done < MOST_ROUNDS && elapsedNs < MOST_NS);
  }

  private void round() throws Exception {
    List<Thread> threads = new ArrayList<>();
    for (CallKind kind : callers()) {
      threads.add(context.clock().start("call", () -> shakeHands(kind)));
    }
    for (Thread thread : threads) {
      context.clock().join(thread);
    }
    if (failure.get() != null) {
      throw failure.get();
    }
  }

  /** A conference of two runs all the code that a larger one does. */
  private List<CallKind> callers() {
    Flow flow = context.terms().flow();
    if (flow != Flow.CONFERENCE) {
      return List.of(CallKind.of(flow, true));
    }
    long id = new SecureRandom().nextLong();
    return List.of(new CallKind(flow, true, id, 1, 2), new CallKind(flow, true, id, 2, 2));
  }

  private void shakeHands(CallKind kind) {
    try {
      var connection = new ServerConnection(context, kind, logs, server, sockets.open());
      try {
        new CallSetup(context, connection).run();
        connection.hangUp();
      } finally {
        connection.close();
      }
    } catch (IOException | BadInputException e) {
      failure.compareAndSet(null, e);
    }
  }
}
