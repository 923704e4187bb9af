package curvecall.server;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import curvecall.crypto.protection.Protection;
import curvecall.io.media.MediaSource;
import curvecall.io.stream.SendStream;
import curvecall.io.system.Clock;
import curvecall.io.system.DiskWriter;
import curvecall.io.system.Event;
import curvecall.io.system.Failed;
import curvecall.io.system.Health;
import curvecall.io.system.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.function.BooleanSupplier;

/** Plays one call's stream into its folder's log, and keeps how that ended for server.json. */
final class CallRecorder {
  private final String callId;
  private final ServerOrder.Offer offer;
  private final SendStream sender;
  private final Path folder;
  private final int warmupPackets;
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

  CallRecorder(long callId, ServerOrder.Offer offer, ServerOrder settings, SendStream sender) {
    this.callId = HexFormat.of().toHexDigits(callId);
    this.offer = offer;
    this.sender = sender;
    this.folder = settings.folder().resolve(this.callId);
    this.warmupPackets = settings.warmup() ? offer.protection().warmupPackets() : 0;
  }

  CallAnswered started() {
    Protection protection = offer.protection();
    return new CallAnswered(callId, protection.suiteName(), protection.curveName(), offer.media());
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
    Health health = sender.healthSince(atStart == null ? Health.sample(warmupPackets) : atStart);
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
