package curvecall.server;

import curvecall.io.endpoint.Endpoint;
import curvecall.io.endpoint.Medium;
import curvecall.io.endpoint.Meter;
import curvecall.io.endpoint.Summaries;
import curvecall.io.stream.CallThreads;
import curvecall.io.stream.Inboxes;
import curvecall.io.system.DiskWriter;
import curvecall.io.system.Event;
import curvecall.io.system.Failed;
import curvecall.rtp.control.Message.Request;
import curvecall.rtp.keying.Keys;
import curvecall.rtp.packet.Route;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;

/** The server as an endpoint of a call. Its failure is the call's, and does not end the process. */
final class Peer implements Part {
  private final ServerContext context;
  private final Medium medium;
  private final CallThreads threads;
  private final Meter meter;
  private final Endpoint endpoint;
  private final boolean listens;
  private DiskWriter disk; // once the party has joined
  private long overflowedBefore;

  /** Sent before the stream starts, so that the runner knows the call if this process is killed. */
  record CallAnswered(String callId, String suite, String curve, String media) implements Event {}

  record CallEnded(Summaries.Sender summary, Failed.Code failureCode) implements Event {}

  Peer(ServerContext context, ServerOrder.Offer offer, Request request) {
    this.context = context;
    medium = offer.medium();
    threads = context.threads().forCallsOf(offer);
    listens = request.topology().listens(Route.SERVER);
    meter = new Meter(context.options(), offer.protection());
    Path folder = context.folderOf(request.callId());
    endpoint =
        new Endpoint(
            Route.SERVER, request, offer.protection(), context.options(), folder, threads, meter);
  }

  @Override
  public void join(ClientConnection client, Keys keys) throws IOException {
    Summaries.Names names = endpoint.names();
    context
        .pipe()
        .send(new CallAnswered(names.callId(), names.suite(), names.curve(), names.media()));
    disk = threads.newDiskWriter();
    Inboxes inboxes = new Inboxes(context.clock());
    try {
      overflowedBefore = overflowed();
      endpoint.open(new Endpoint.Parts(client, keys, inboxes, disk, opened -> {}), medium);
      client.passMediaTo(inboxes::add);
    } catch (IOException | RuntimeException e) {
      endpoint.fail(e);
    }
    meter.start();
  }

  /** Reading it takes long enough to show in a round of many calls. */
  private long overflowed() throws IOException {
    return listens ? context.socket().overflowed() : 0;
  }

  @Override
  public boolean play(ClientConnection client) {
    boolean speaks = client.request().topology().speaks(Route.SERVER);
    return !speaks || endpoint.speak(0, client::wantsMedia);
  }

  @Override
  public long packetsSent() {
    return endpoint.packetsSent();
  }

  @Override
  public void leave(int party) {}

  @Override
  public Optional<CallEnded> finish(Set<Integer> vanished) throws IOException {
    if (disk == null) {
      return Optional.empty();
    }
    try (DiskWriter closing = disk) {
      endpoint.drain();
      endpoint.summariseHeard(overflowed() - overflowedBefore, null);
    } catch (IOException | RuntimeException e) {
      endpoint.fail(e);
    }
    Optional<Summaries.Sender> spoken = endpoint.summariseSpoken();
    Summaries.Sender summary = spoken.isPresent() ? spoken.get() : endpoint.summaryOfSilence();
    Failed failure = endpoint.failure();
    return Optional.of(new CallEnded(summary, failure == null ? null : failure.code()));
  }
}
