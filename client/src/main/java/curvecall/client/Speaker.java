package curvecall.client;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import curvecall.crypto.suite.Sealer;
import curvecall.io.media.PacketFile;
import curvecall.io.stream.CallThreads;
import curvecall.io.stream.SendStream;
import curvecall.io.system.DiskWriter;
import curvecall.io.system.Health;
import curvecall.io.system.Json;
import curvecall.rtp.handshake.Message.Topic;
import curvecall.rtp.packet.Route;
import curvecall.rtp.packet.StreamDescription;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What a client itself sends: its medium, as one stream or as a copy for each listener. */
final class Speaker {
  private final ClientContext context;
  private final ServerConnection connection;
  private final CallThreads threads;
  private final DiskWriter disk;
  private final ClientOrder.Medium medium;
  private final Map<Path, SendStream> copies = new LinkedHashMap<>();
  private Thread thread;
  private volatile boolean stopped;
  private boolean completed;
  private IOException failure;

  /** The content of sender.json. */
  record Summary(
      String callId, @JsonUnwrapped SendStream.Counts counts, boolean completed, Health health) {}

  Speaker(
      ClientContext context, ServerConnection connection, CallThreads threads, DiskWriter disk) {
    this.context = context;
    this.connection = connection;
    this.threads = threads;
    this.disk = disk;
    medium = context.settings().medium(context.terms().media());
  }

  void add(StreamDescription stream, Sealer sealer, Path folder) throws IOException {
    SendStream copy =
        new SendStream(
            stream,
            context.slowdown().sealer(sealer),
            context.settings().precompute(),
            connection.socket,
            connection.server,
            threads);
    if (context.protection().sealsFrames()) {
      copy.sealFrames(context.protection(), medium.maxPayload());
    }
    copy.openLog(disk, Files.createDirectories(folder));
    copies.put(folder, copy);
  }

  /** Returns at once. The server is told when the last packet has gone. */
  void start() {
    thread = context.clock().start("speak", this::speak);
  }

  private void speak() {
    try (PacketFile file = new PacketFile(medium.name(), medium.packets())) {
      List<SendStream> streams = List.copyOf(copies.values());
      completed =
          !streams.isEmpty()
              && SendStream.sendCopies(
                  streams, context.terms().phase(), file::next, () -> !stopped);
    } catch (IOException e) {
      failure = e;
    }
    connection.post(Route.SERVER, Topic.END, new byte[0]);
  }

  /** Waits until it has stopped sending. */
  void stop() throws IOException {
    stopped = true;
    if (thread != null) {
      context.clock().join(thread);
    }
  }

  /** After {@link #stop}. Throws if the medium could not be read. */
  void writeSummaries(String callId, Health atStart) throws IOException {
    for (Map.Entry<Path, SendStream> each : copies.entrySet()) {
      SendStream copy = each.getValue();
      Json.write(
          each.getKey().resolve("sender.json"),
          new Summary(callId, copy.counts(), completed, copy.healthSince(atStart)));
    }
    if (failure != null) {
      throw failure;
    }
  }
}
