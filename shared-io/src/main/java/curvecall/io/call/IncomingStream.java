package curvecall.io.call;

import curvecall.crypto.suite.Opener;
import curvecall.crypto.suite.Unit;
import curvecall.io.stream.CallThreads;
import curvecall.io.stream.Inbox;
import curvecall.io.stream.ReceiveStream;
import curvecall.io.stream.StreamSummary;
import curvecall.io.system.DiskWriter;
import curvecall.io.system.Health;
import curvecall.io.system.Json;
import curvecall.rtp.packet.StreamDescription;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A stream that a client sent, as its receiver opens it into a folder of its own. */
public final class IncomingStream {
  private final StreamDescription stream;
  private final Unit unit;
  private final Path folder;
  private final Inbox inbox;
  private final ReceiveStream receiver;

  /** The content of receiver.json. */
  record Summary(
      String callId,
      String unit,
      StreamSummary stream,
      long packetsOpened,
      long overflowed,
      Health health) {}

  public IncomingStream(
      StreamDescription stream,
      Opener opener,
      Unit unit,
      CallThreads threads,
      DiskWriter disk,
      Path folder)
      throws IOException {
    this.stream = stream;
    this.unit = unit;
    this.folder = Files.createDirectories(folder);
    inbox = new Inbox(threads.clock());
    receiver = new ReceiveStream(stream, opener, unit, inbox, threads, disk, folder, opened -> {});
  }

  public Inbox inbox() {
    return inbox;
  }

  /** For when no more can arrive. The count is of datagrams that the socket dropped. */
  public void finish(String callId, long overflowed, Health atStart) throws IOException {
    receiver.finish();
    Json.write(
        folder.resolve("receiver.json"),
        new Summary(
            callId,
            unit.label(),
            StreamSummary.of(stream),
            receiver.packetsOpened(),
            overflowed + inbox.overflowed(),
            receiver.healthSince(atStart)));
  }
}
