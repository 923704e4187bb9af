package curvecall.io.endpoint;

import curvecall.crypto.suite.Forwarding;
import curvecall.io.system.Json;
import curvecall.rtp.control.Topology;
import curvecall.rtp.packet.Route;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;

/** Where each stream's files lie in a trial's folder. An end's logs lie beside its summary. */
public record Layout(Path trial, Topology topology, Forwarding way) {
  /** The content of streams.json. Paths are from the trial's folder. */
  record Index(List<IndexedStream> streams) {}

  record IndexedStream(int sender, int receiver, String senderSummary, String receiverSummary) {}

  /** For the logs of its control messages. */
  public Path folderOf(int party) {
    return topology.parties() == 1 ? trial : trial.resolve("party-" + party);
  }

  Path senderSummary(int speaker, int listener) {
    if (speaker == Route.SERVER) {
      return trial.resolve("server.json");
    }
    int to = topology.routeOfPackets(speaker, listener, way).to();
    String name = to == Route.SERVER ? "up" : to == Route.EVERYONE ? "to-all" : "to-" + to;
    return folderOf(speaker).resolve(name).resolve("sender.json");
  }

  Path receiverSummary(int speaker, int listener) {
    if (speaker == Route.SERVER) {
      return trial.resolve("client.json");
    }
    String name = listener == Route.SERVER ? "up" : "from-" + speaker;
    return folderOf(listener).resolve(name).resolve("receiver.json");
  }

  public void writeIndex() throws IOException {
    List<IndexedStream> streams = new ArrayList<>();
    for (int speaker : topology.plays() ? topology.speakers() : List.<Integer>of()) {
      for (int listener : new TreeSet<>(topology.listenersOf(speaker))) {
        String sent = trial.relativize(senderSummary(speaker, listener)).toString();
        String received = trial.relativize(receiverSummary(speaker, listener)).toString();
        streams.add(new IndexedStream(speaker, listener, sent, received));
      }
    }
    Json.write(trial.resolve("streams.json"), new Index(streams));
  }
}
