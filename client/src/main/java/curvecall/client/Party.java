package curvecall.client;

import curvecall.crypto.BadInputException;
import curvecall.io.endpoint.Connection;
import curvecall.io.endpoint.Endpoint;
import curvecall.io.endpoint.Meter;
import curvecall.io.endpoint.Options;
import curvecall.io.endpoint.Summaries;
import curvecall.io.media.StreamSummary;
import curvecall.io.stream.CallThreads;
import curvecall.io.system.Address;
import curvecall.io.system.Event;
import curvecall.rtp.control.Caller;
import curvecall.rtp.control.Message.Request;
import curvecall.rtp.control.Topic;
import curvecall.rtp.keying.Keys;
import curvecall.rtp.packet.Route;
import curvecall.rtp.packet.StreamDescription;
import curvecall.rtp.packet.StreamOpener.Outcome;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;

/** An endpoint that dials the server. Its thread keeps the connection alive while media flows. */
final class Party {
  final ServerConnection connection;
  final Endpoint endpoint;

  private final ClientContext context;
  private final int number;
  private final CallLogs logs;
  private final Meter meter;
  private byte[] curveSeed = new byte[0];
  private Thread speaking;
  private long overflowed;
  private volatile boolean held;
  private volatile boolean over;
  private volatile Players players;

  /** Sent before the media, so that the runner knows the call if this process is killed. */
  record CallStarted(String callId, StreamSummary stream) implements Event {}

  /** It closes the wire's socket when it ends. */
  Party(
      ClientContext context,
      Request request,
      int number,
      Path trial,
      CallLogs logs,
      Meter meter,
      Connection.Wire wire) {
    this.context = context;
    this.number = number;
    this.logs = logs;
    this.meter = meter;
    connection = new ServerConnection(context, request, number, logs, wire);
    // A party's streams share their keys, and it stands for a device of its own.
    CallThreads threads =
        context.topology().parties() > 1 ? context.threads().forOneParty() : context.threads();
    Options options = context.settings().options();
    endpoint = new Endpoint(number, request, context.protection(), options, trial, threads, meter);
  }

  /** It will agree its keys, say so, and then wait for {@link #release}. */
  void hold() {
    held = true;
  }

  /** Valid once it has sent {@link CallStarted}. What it opens is passed on to the addresses. */
  void release(List<Address> to) {
    if (!to.isEmpty()) {
      players = new Players(fromTheServer(), to, context.clock(), context.pipe());
    }
    held = false;
  }

  private StreamDescription fromTheServer() {
    return new Route(Route.SERVER, number).stream(connection.stream());
  }

  void run() throws IOException, BadInputException {
    try {
      Keys keys = connection.agreeKeys();
      curveSeed = keys.seed();
      if (context.topology().plays()) {
        play(keys);
      } else {
        connection.confirmKeys();
        connection.hangUp();
      }
    } finally {
      over = true;
      if (speaking != null) {
        context.clock().join(speaking);
      }
      overflowed = connection.close();
      connection.logSetup();
    }
  }

  private void play(Keys keys) throws IOException, BadInputException {
    var parts = new Endpoint.Parts(connection, keys, connection.inboxes, logs.disk, this::passOn);
    endpoint.open(parts, context.settings().medium(context.terms().media()));
    connection.confirmKeys();
    if (context.topology().speaks(Route.SERVER)) {
      meter.start(); // its media may come before any word of it
    }
    if (held) {
      String callId = endpoint.names().callId();
      context.pipe().send(new CallStarted(callId, StreamSummary.of(fromTheServer())));
    }
    connection.askForMedia(() -> held);
    if (context.topology().speaks(number)) {
      connection.awaitTurnToSpeak();
      meter.start();
      speaking = context.clock().start("speak", this::speak);
    }
    connection.awaitEnd();
  }

  private void speak() {
    endpoint.speak(context.terms().lag(), () -> !over);
    connection.post(Route.SERVER, Topic.END);
  }

  private void passOn(Outcome opened) {
    if (players != null) {
      players.add(opened);
    }
  }

  /**
   * Comes after all the call's parties have ended, so that its work delays none of their packets.
   */
  void finish() throws IOException {
    endpoint.drain();
    if (players != null) {
      players.finish();
    }
    Caller caller = connection.caller();
    endpoint.summariseHeard(
        overflowed,
        new Summaries.OfTheCall(
            caller.packetsAnnounced(),
            caller.ended(),
            caller.ended() && endpoint.serverEndedEarly(caller.packetsAnnounced()),
            connection.setupMs(),
            curveSeed.length == 0 ? null : HexFormat.of().formatHex(curveSeed),
            connection.strangers()));
    endpoint.summariseSpoken();
    if (endpoint.failure() != null) {
      throw new IOException(endpoint.failure().message());
    }
  }
}
