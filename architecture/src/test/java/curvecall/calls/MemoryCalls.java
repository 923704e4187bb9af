package curvecall.calls;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import curvecall.client.CallTerms;
import curvecall.client.ClientCall;
import curvecall.crypto.BadInputException;
import curvecall.crypto.protection.Protection;
import curvecall.io.media.Burst;
import curvecall.io.media.PacketFiles;
import curvecall.io.stream.CallThreads;
import curvecall.io.system.ControlPipe;
import curvecall.io.system.Failed;
import curvecall.io.system.MemoryNetwork;
import curvecall.io.system.SteppedClock;
import curvecall.io.system.UdpSocket;
import curvecall.rtp.payload.MediaFormat;
import curvecall.server.CallDispatcher;
import curvecall.server.ServerOrder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** The real server and real clients, joined in memory. A test sets the fields before it calls. */
final class MemoryCalls {
  static final long MS = 1_000_000;
  static final long PATIENCE_MS = 10_000;
  private static final ObjectMapper JSON = new ObjectMapper();

  final SteppedClock clock = new SteppedClock();
  final List<ServerOrder.Offer> offers = new ArrayList<>();
  MemoryNetwork.Link link = (datagram, nowNs) -> List.of(5 * MS);
  Consumer<JsonNode> onServerEvent = event -> {};
  byte[] clientKey = new byte[32];
  boolean precompute;
  int maxCalls = 1;
  Integer totalCalls;

  private final CallThreads clientThreads = new CallThreads(clock);
  private final Path folder;
  private final List<JsonNode> serverEvents = new ArrayList<>();
  private final MemoryNetwork network =
      new MemoryNetwork(clock, (d, nowNs) -> link.delaysNs(d, nowNs));
  private InetSocketAddress server;
  private int calls;

  /** What the client left behind. The failure is null if there was none. */
  record Call(Path folder, Failed failure) {
    JsonNode summary() throws IOException {
      return JSON.readTree(folder.resolve("client.json").toFile());
    }

    Path received() {
      return folder.resolve("received.csv");
    }
  }

  MemoryCalls(Path folder) {
    this.folder = folder;
  }

  Path offer(Protection protection, String media, MediaFormat format, List<Burst> bursts)
      throws IOException {
    Path file = Files.write(folder.resolve(offers.size() + ".packets"), PacketFiles.encode(bursts));
    offers.add(new ServerOrder.Offer(protection, media, format, file, List.of(), 1000));
    return file;
  }

  Path offerSound(Protection protection, int packets) throws IOException {
    MediaFormat format = new MediaFormat("PCMU", 8000, 1, 160, 160L * packets);
    return offer(protection, "audio", format, PacketFiles.sound(packets));
  }

  /** Asks for the first offer. */
  Call call() {
    return call(offers.get(0).protection(), offers.get(0).media(), 1).get(0);
  }

  /** Makes that many calls at once, and returns when both ends are done with them. */
  List<Call> call(Protection protection, String media, int count) {
    if (server == null) {
      startServer();
    }
    var settings = new curvecall.client.ClientOrder(clientKey, protection, true, false, false, 1);
    CallTerms terms = new CallTerms(media, PATIENCE_MS, 500);
    List<Call> ended = new ArrayList<>();
    clock.run(
        () -> {
          for (int i = 0; i < count; i++) {
            clock.start("call", () -> ended.add(runClient(settings, terms)));
          }
        });
    return ended;
  }

  private Call runClient(curvecall.client.ClientOrder settings, CallTerms terms)
      throws IOException {
    Path own = Files.createDirectory(folder.resolve("client" + calls++));
    try {
      new ClientCall(
              settings,
              terms,
              own,
              server,
              network.open(),
              clientThreads,
              new ControlPipe(line -> {}))
          .run();
      return new Call(own, null);
    } catch (IOException | BadInputException e) {
      return new Call(own, Failed.of(e));
    }
  }

  private void startServer() {
    UdpSocket socket = network.open();
    server = socket.address();
    ServerOrder settings =
        new ServerOrder(
            null,
            new byte[32],
            offers,
            precompute,
            false,
            1,
            maxCalls,
            totalCalls,
            PATIENCE_MS,
            folder);
    socket.listen(new CallDispatcher(settings, socket, clock, new ControlPipe(this::onServerLine)));
  }

  private void onServerLine(String line) {
    try {
      JsonNode event = JSON.readTree(line);
      serverEvents.add(event);
      onServerEvent.accept(event);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  List<String> serverEventNames() {
    return serverEvents.stream().map(event -> event.get("event").asText()).toList();
  }

  /** The event of the first call that ended. */
  JsonNode ended() {
    return serverEvents.get(serverEventNames().indexOf("call_ended"));
  }

  Path serverFile(JsonNode summary, String name) {
    return folder.resolve(summary.get("call_id").asText()).resolve(name);
  }

  Path sent(Call call) throws IOException {
    return serverFile(call.summary(), "sent.csv");
  }
}
