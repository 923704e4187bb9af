package curvecall.client;

import curvecall.crypto.BadInputException;
import curvecall.io.endpoint.Connection;
import curvecall.io.endpoint.Layout;
import curvecall.io.endpoint.Meter;
import curvecall.io.system.Clock;
import curvecall.io.system.Failed;
import curvecall.io.system.Failed.NoAnswerException;
import curvecall.io.system.Health;
import curvecall.io.system.Json;
import curvecall.io.system.UdpSocket;
import curvecall.rtp.control.Message.Request;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;

/** Makes the calls of one order. A party that fails does not stop the others. */
public final class Calls {
  private static final int MOST_UNANSWERED = 3;

  private final ClientContext context;
  private final CallsOrder order;
  private final Clock clock;
  private final List<Call> calls = new ArrayList<>();
  private final List<Party> parties = new ArrayList<>(); // of all the calls
  private final Map<Path, CallLogs> logs = new LinkedHashMap<>();
  private final SortedMap<Integer, Exception> failures = new ConcurrentSkipListMap<>();
  private volatile Health spentOnMedia;

  private record Call(List<Party> parties, Meter meter) {}

  /** Opens a socket for each party. */
  public interface Dialler {
    UdpSocket open(InetSocketAddress server) throws IOException;
  }

  /** The content of clients.json. Parties count from 1. The silent ones failed for no answer. */
  record Summary(
      String callId,
      int calls,
      Map<Integer, String> failures,
      List<Integer> silent,
      long misrouted,
      long strangers,
      Health health) {}

  public Calls(ClientContext context, CallsOrder order, Dialler dialler) throws IOException {
    this.context = context;
    this.order = order;
    clock = context.clock();
    for (Path folder : new LinkedHashSet<>(order.folders())) {
      layoutOf(Files.createDirectories(folder)).writeIndex();
    }
    for (Path folder : order.folders()) {
      prepareCall(folder, dialler);
    }
  }

  private Layout layoutOf(Path trial) {
    return new Layout(trial, context.topology(), context.protection().suite().forwarding());
  }

  private void prepareCall(Path trial, Dialler dialler) throws IOException {
    long id = new SecureRandom().nextLong();
    Request request =
        Request.of(id, context.topology(), context.protection(), context.terms().media());
    Call call = new Call(new ArrayList<>(), newMeter());
    for (int number = 1; number <= context.topology().parties(); number++) {
      CallLogs own = logsIn(layoutOf(trial).folderOf(number));
      InetSocketAddress server =
          order.servers().get(parties.size() % order.servers().size()).resolve();
      UdpSocket socket = own.capturing(dialler.open(server), clock);
      ClientOrder settings = context.settings();
      var wire = new Connection.Wire(socket, server, settings.callKey(), settings.mtu());
      Party party = new Party(context, request, number, trial, own, call.meter(), wire);
      call.parties().add(party);
      parties.add(party);
    }
    calls.add(call);
  }

  private Meter newMeter() {
    return new Meter(context.settings().options(), context.protection());
  }

  private CallLogs logsIn(Path folder) throws IOException {
    if (!logs.containsKey(folder)) {
      logs.put(folder, new CallLogs(context, folder));
    }
    return logs.get(folder);
  }

  /** Even when it is behind the ramp, a call starts at least so long after the one before. */
  public void run(long leastGapNs) throws IOException {
    if (order.held()) {
      parties.forEach(Party::hold);
      clock.start("held", this::releaseWhenOrdered);
    }
    long startNs = clock.nowNs();
    Health atStart = newMeter().start();
    try {
      runAll(leastGapNs);
    } finally {
      for (CallLogs each : logs.values()) {
        each.close();
      }
    }
    if (!order.tolerant() && !failures.isEmpty()) {
      Exception first = failures.get(failures.firstKey());
      throw first instanceof IOException own ? own : new IOException(first.getMessage(), first);
    }
    if (context.pipe().wantsStop()) {
      throw new IOException("stopped before the end of the calls");
    }
    if (order.tolerant()) {
      writeSummary(spentOnMedia != null ? spentOnMedia : atStart.sinceThen(startNs, clock.nowNs()));
    }
  }

  private void releaseWhenOrdered() throws IOException {
    CallsOrder.Play play = context.pipe().requireOrder(CallsOrder.Play.class);
    parties.forEach(party -> party.release(play.forwardTo()));
  }

  private void runAll(long leastGapNs) throws IOException {
    List<Thread> threads = new ArrayList<>();
    long dueNs = clock.nowNs();
    long evenGapNs = order.rampMs() * 1_000_000 / calls.size();
    for (int i = 0; i < calls.size() && wantsMore(); i++) {
      Call call = calls.get(i);
      clock.sleepUntil(dueNs);
      dueNs = Math.max(dueNs + evenGapNs, clock.nowNs() + leastGapNs);
      threads.add(clock.start("call", () -> runCall(call)));
      if (order.inTurn()) {
        clock.join(threads.get(i));
        giveUpIfNeverAnswered(i + 1);
      }
    }
    for (Thread thread : threads) {
      clock.join(thread);
    }
  }

  private boolean wantsMore() {
    return !context.pipe().wantsStop() && (order.tolerant() || failures.isEmpty());
  }

  /** One by one, the rest would take minutes to fail on a path that carries no UDP. */
  private void giveUpIfNeverAnswered(int made) throws NoAnswerException {
    if (made == MOST_UNANSWERED
        && failures.get(made) instanceof NoAnswerException silence
        && parties.stream().limit(made).allMatch(p -> p.connection.caller().cookieNs() < 0)) {
      throw silence;
    }
  }

  /** The first party runs on this thread, so that a call of one needs no other. */
  private void runCall(Call call) throws IOException {
    List<Thread> others = new ArrayList<>();
    for (Party party : call.parties().subList(1, call.parties().size())) {
      others.add(clock.start("party", () -> runParty(party)));
    }
    runParty(call.parties().get(0));
    for (Thread thread : others) {
      clock.join(thread);
    }
    if (order.tolerant() && call.meter().hasStarted()) {
      spentOnMedia = call.meter().start().sinceThen(0, 0);
    }
    for (Party party : call.parties()) {
      try {
        party.finish();
      } catch (IOException e) {
        fail(party, e);
      }
    }
  }

  private void runParty(Party party) {
    try {
      party.run();
    } catch (IOException | BadInputException e) {
      fail(party, e);
    }
  }

  private void fail(Party party, Exception cause) {
    failures.putIfAbsent(parties.indexOf(party) + 1, cause);
  }

  private void writeSummary(Health health) throws IOException {
    Map<Integer, String> messages = new TreeMap<>();
    failures.forEach((number, cause) -> messages.put(number, Failed.of(cause).message()));
    Json.write(
        order.folders().get(0).resolve("clients.json"),
        new Summary(
            parties.get(0).endpoint.names().callId(),
            parties.size(),
            messages,
            failures.keySet().stream()
                .filter(number -> failures.get(number) instanceof NoAnswerException)
                .toList(),
            parties.stream().mapToLong(party -> party.connection.inboxes.misrouted()).sum(),
            parties.stream().mapToLong(party -> party.connection.strangers()).sum(),
            health));
  }
}
