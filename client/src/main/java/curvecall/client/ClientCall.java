package curvecall.client;

import curvecall.crypto.BadInputException;
import curvecall.crypto.protection.Protection;
import curvecall.crypto.suite.Opener;
import curvecall.io.call.KeyLog;
import curvecall.io.stream.ReceiveStream;
import curvecall.io.stream.StreamSummary;
import curvecall.io.system.Address;
import curvecall.io.system.DiskWriter;
import curvecall.io.system.Event;
import curvecall.io.system.Health;
import curvecall.io.system.Json;
import curvecall.io.system.UdpSocket;
import curvecall.rtp.handshake.CallKind;
import curvecall.rtp.handshake.CallKind.Flow;
import curvecall.rtp.handshake.Caller;
import curvecall.rtp.handshake.Message.Accept;
import curvecall.rtp.packet.Route;
import curvecall.rtp.packet.StreamDescription;
import curvecall.rtp.packet.StreamOpener.Outcome;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;

/**
 * The client's side of a call between two ends: joins the protocol to the streams and the files.
 */
public final class ClientCall {
  private final ClientContext context;
  private final Protection protection;
  private final Path folder;
  private final InetSocketAddress server;
  private final UdpSocket socket;
  private volatile Accept accept;
  private volatile boolean held;
  private volatile Forwarder forwarder;
  private ReceiveStream receiver;
  private Speaker speaker;
  private KeyLog keyLog;
  private Health atStart;

  /** The content of client.json. */
  record Summary(
      String callId,
      String curve,
      String suite,
      String engine,
      String unit,
      String media,
      StreamSummary stream,
      long packetsAnnounced,
      long packetsOpened,
      boolean completed,
      boolean endedEarly,
      double setupMs,
      String curveSeed,
      long strangers,
      long overflowed,
      Health health) {}

  /** Sent before the stream starts, so that the runner knows the call if this process is killed. */
  record CallStarted(String callId, StreamSummary stream) implements Event {}

  /** The call closes the socket when it ends. */
  public ClientCall(
      ClientContext context, Path folder, InetSocketAddress server, UdpSocket socket) {
    this.context = context;
    this.folder = folder;
    this.server = server;
    this.socket = socket;
    protection = context.protection();
  }

  public void run() throws IOException, BadInputException {
    CallLogs logs = new CallLogs(context, folder);
    CallKind kind = CallKind.of(context.terms().flow(), false);
    ServerConnection connection = new ServerConnection(context, kind, logs, server, socket);
    CallSetup setup = new CallSetup(context, connection);
    try {
      accept = setup.run();
      openStreams(connection, setup, logs.disk);
      atStart = context.settings().sampleHealth();
      context.pipe().send(new CallStarted(callId(), StreamSummary.of(accept.stream())));
      connection.play(() -> held, speaker == null ? () -> {} : speaker::start);
    } finally {
      long overflowed = socket.overflowed() + connection.input.inbox().overflowed();
      closeStreams(connection);
      setup.log(logs.setups);
      logs.close();
      // Also when the call broke off, as its logs hold what was measured until then.
      if (atStart != null) {
        writeSummaries(connection, setup, overflowed);
      }
    }
  }

  /** The call will agree its keys, and then wait for {@link #play}. */
  void hold() {
    held = true;
  }

  /** Valid once the call has sent {@link CallStarted}. */
  void play(List<Address> to) {
    forwarder =
        to.isEmpty() ? null : new Forwarder(accept.stream(), to, context.clock(), context.pipe());
    held = false;
  }

  private void openStreams(ServerConnection connection, CallSetup setup, DiskWriter disk)
      throws IOException {
    Opener opener = setup.openers.get(Route.SERVER);
    if (context.settings().keylog()) {
      keyLog = new KeyLog(folder, protection, opener);
    }
    receiver =
        new ReceiveStream(
            accept.stream(),
            context.slowdown().opener(opener),
            protection.suite().unit(),
            connection.input.inbox(),
            context.threads(),
            disk,
            folder,
            this::forward);
    if (connection.kind.flow() == Flow.TWO_WAY) {
      speaker = new Speaker(context, connection, context.threads(), disk);
      StreamDescription uplink = Route.UPLINK.stream(accept.stream());
      speaker.add(uplink, setup.sealers.get(Route.SERVER), folder.resolve("up"));
    }
  }

  private void forward(Outcome opened) {
    if (forwarder != null) {
      forwarder.add(opened);
    }
  }

  private void closeStreams(ServerConnection connection) throws IOException {
    if (speaker != null) {
      speaker.stop();
    }
    connection.close();
    if (receiver != null) {
      receiver.finish();
    }
    if (keyLog != null) {
      keyLog.write();
    }
    if (forwarder != null) {
      forwarder.finish();
    }
  }

  private String callId() {
    return HexFormat.of().toHexDigits(accept.callId());
  }

  private void writeSummaries(ServerConnection connection, CallSetup setup, long overflowed)
      throws IOException {
    Caller caller = connection.caller;
    Json.write(
        folder.resolve("client.json"),
        new Summary(
            callId(),
            protection.curveName(),
            protection.suiteName(),
            protection.engineName(),
            protection.suite().unit().label(),
            context.terms().media(),
            StreamSummary.of(accept.stream()),
            caller.packetsAnnounced(),
            receiver.packetsOpened(),
            caller.ended(),
            caller.ended() && receiver.endedEarly(caller.packetsAnnounced()),
            setup.setupMs(),
            protection.ephemeral() ? HexFormat.of().formatHex(connection.handshake.seed()) : null,
            connection.input.strangers(),
            overflowed,
            receiver.healthSince(atStart)));
    if (speaker != null) {
      speaker.writeSummaries(callId(), atStart);
    }
  }
}
