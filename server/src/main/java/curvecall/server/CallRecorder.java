package curvecall.server;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import curvecall.crypto.protection.Protection;
import curvecall.crypto.suite.Opener;
import curvecall.crypto.suite.Unit;
import curvecall.io.call.IncomingStream;
import curvecall.io.media.MediaSource;
import curvecall.io.stream.CallThreads;
import curvecall.io.stream.Inbox;
import curvecall.io.stream.SendStream;
import curvecall.io.system.Clock;
import curvecall.io.system.DiskWriter;
import curvecall.io.system.Event;
import curvecall.io.system.Failed;
import curvecall.io.system.Health;
import curvecall.io.system.Json;
import curvecall.io.system.UdpSocket;
import curvecall.rtp.packet.StreamDescription;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.function.BooleanSupplier;

/** Logs one call's streams in its folder, and keeps how the call ended for server.json. */
final class CallRecorder {
  private final String callId;
  private final ServerOrder.Offer offer;
  private final SendStream sender;
  private final Path folder;
  private final int warmupPackets;
  private final UdpSocket socket;
  private IncomingStream uplink;
  private long overflowedBefore;
  private Health atStart;
  private boolean completed;
  private String sourceFailure;
  private Failed failure;

  /** Sent before the stream starts, so that the runner knows the call if this process is killed. */
  record CallAnswered(String callId, String suite, String curve, String media) implements Event {}

  record CallEnded(Summary summary, Failed.Code failureCode) implements Event {}

  /** The content of server.json. */
  record Summary(
      String callId,
      String curve,
      String suite,
      String engine,
      String media,
      @JsonUnwrapped SendStream.Counts counts,
      boolean completed,
      String sourceFailure,
      String failure,
      Health health) {}

  CallRecorder(
      long callId, ServerOrder.Offer offer, ServerCall.Context context, SendStream sender) {
    this.callId = HexFormat.of().toHexDigits(callId);
    this.offer = offer;
    this.sender = sender;
    this.folder = context.settings().folder().resolve(this.callId);
    this.warmupPackets = context.warmupPackets(offer.protection());
    this.socket = context.socket();
  }

  CallAnswered started() {
    Protection protection = offer.protection();
    return new CallAnswered(callId, protection.suiteName(), protection.curveName(), offer.media());
  }

  /** Starts to open the client's own stream, whose datagrams go into the result. */
  Inbox receive(StreamDescription stream, Opener opener, CallThreads threads, DiskWriter disk)
      throws IOException {
    Unit unit = offer.protection().suite().unit();
    overflowedBefore = socket.overflowed();
    uplink = new IncomingStream(stream, opener, unit, threads, disk, folder.resolve("up"));
    return uplink.inbox();
  }

  void stopReceiving() throws IOException {
    if (uplink != null) {
      uplink.finish(callId, socket.overflowed() - overflowedBefore, healthAtStart());
    }
  }

  private Health healthAtStart() {
    return atStart == null ? Health.sample(warmupPackets) : atStart;
  }

  void play(Clock clock, DiskWriter disk, BooleanSupplier wanted) throws IOException {
    sender.openLog(disk, Files.createDirectories(folder));
    atStart = Health.sample(warmupPackets);
    try (MediaSource source = offer.open(clock)) {
      completed = source.play(sender, wanted);
    } catch (MediaSource.CaptureException e) {
      sourceFailure = e.getMessage();
    }
  }

  boolean completed() {
    return completed;
  }

  /** Keeps only the first failure, which is the cause of any others. */
  void fail(Exception cause) {
    failure = failure == null ? Failed.of(cause) : failure;
  }

  CallEnded finish() throws IOException {
    Health health = sender.healthSince(healthAtStart());
    try {
      Json.write(folder.resolve("server.json"), summary(health));
    } catch (IOException e) {
      fail(e);
    }
    return new CallEnded(summary(health), failure == null ? null : failure.code());
  }

  private Summary summary(Health health) {
    return new Summary(
        callId,
        offer.protection().curveName(),
        offer.protection().suiteName(),
        offer.protection().engineName(),
        offer.media(),
        sender.counts(),
        completed && failure == null,
        sourceFailure,
        failure == null ? null : failure.message(),
        health);
  }
}
