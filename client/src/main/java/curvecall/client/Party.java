package curvecall.client;

import curvecall.crypto.BadInputException;
import curvecall.crypto.protection.Protection;
import curvecall.crypto.suite.Forwarding;
import curvecall.crypto.suite.Opener;
import curvecall.crypto.suite.Sealer;
import curvecall.crypto.suite.Unit;
import curvecall.io.call.IncomingStream;
import curvecall.io.call.KeyLog;
import curvecall.io.stream.CallThreads;
import curvecall.io.stream.Inbox;
import curvecall.io.system.Health;
import curvecall.io.system.UdpSocket;
import curvecall.rtp.handshake.CallKind;
import curvecall.rtp.handshake.Message.Accept;
import curvecall.rtp.packet.Route;
import curvecall.rtp.packet.StreamDescription;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One party of a conference: it speaks, and opens a stream from each of the others. */
final class Party {
  private final ClientContext context;
  private final CallThreads threads;
  private final CallLogs logs;
  private final ServerConnection connection;
  private final CallSetup setup;
  private final CallKind kind;
  private final Speaker speaker;
  private final List<IncomingStream> heard = new ArrayList<>();
  private final List<KeyLog> keyLogs = new ArrayList<>();
  private long overflowed;

  Party(
      ClientContext context, CallKind kind, Path folder, InetSocketAddress server, UdpSocket socket)
      throws IOException {
    this.context = context;
    this.kind = kind;
    threads = context.threads().forOneParty();
    logs = new CallLogs(context, folder);
    connection = new ServerConnection(context, kind, logs, server, socket);
    setup = new CallSetup(context, connection);
    speaker = new Speaker(context, connection, threads, logs.disk);
  }

  /** {@code onStart} runs just before its first packet is scheduled. */
  void run(Runnable onStart) throws IOException, BadInputException {
    try {
      openStreams(setup.run());
      connection.play(
          () -> false,
          () -> {
            onStart.run();
            speaker.start();
          });
    } finally {
      speaker.stop();
      overflowed = connection.socket.overflowed();
      connection.close();
    }
  }

  private void openStreams(Accept accept) throws IOException {
    Protection protection = context.protection();
    boolean copyForEach = protection.suite().forwarding() == Forwarding.SEALED_FOR_EACH;
    for (Map.Entry<Integer, Sealer> each : setup.sealers.entrySet()) {
      int to = copyForEach ? each.getKey() : Route.EVERYONE;
      Path folder = logs.folder.resolve(copyForEach ? "to-" + to : "to-all");
      speaker.add(new Route(kind.party(), to).stream(accept.stream()), each.getValue(), folder);
    }
    Map<Integer, Inbox> bySsrc = new HashMap<>();
    for (int other : kind.others()) {
      Opener opener = setup.openers.get(kind.keysWithServer(protection) ? Route.SERVER : other);
      if (opener != null) {
        Route route = new Route(other, copyForEach ? kind.party() : Route.EVERYONE);
        StreamDescription stream = route.stream(accept.stream());
        bySsrc.put(stream.ssrc(), listen(stream, opener, logs.folder.resolve("from-" + other)));
      }
    }
    connection.input.sortBySsrc(bySsrc);
  }

  private Inbox listen(StreamDescription stream, Opener opener, Path folder) throws IOException {
    Unit unit = context.protection().suite().unit();
    Opener slowed = context.slowdown().opener(opener);
    IncomingStream incoming = new IncomingStream(stream, slowed, unit, threads, logs.disk, folder);
    heard.add(incoming);
    if (context.settings().keylog()) {
      keyLogs.add(new KeyLog(folder, context.protection(), opener));
    }
    return incoming.inbox();
  }

  /** Packets with the SSRC of no stream to this party, such as its own. */
  long misrouted() {
    return connection.input.misrouted();
  }

  long strangers() {
    return connection.input.strangers();
  }

  /** Comes after all the parties have ended, so that its work delays none of their packets. */
  void finish(String callId, Health atStart) throws IOException {
    for (IncomingStream incoming : heard) {
      // The socket does not say whose packets it dropped, so each stream is told of them all.
      incoming.finish(callId, overflowed, atStart);
    }
    for (KeyLog keyLog : keyLogs) {
      keyLog.write();
    }
    setup.log(logs.setups);
    logs.close();
    speaker.writeSummaries(callId, atStart);
  }
}
