package curvecall.client;

import curvecall.crypto.BadInputException;
import curvecall.io.system.Clock;
import curvecall.io.system.Failed;
import curvecall.io.system.Health;
import curvecall.io.system.Json;
import curvecall.io.system.UdpSocket;
import curvecall.rtp.handshake.CallKind;
import curvecall.rtp.handshake.CallKind.Flow;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;

/**
 * The calls of one trial that has several: a conference's parties, or handshakes without media. One
 * that fails is recorded, and the others go on.
 */
public final class ManyCalls {
  private static final int MOST_UNANSWERED = 3;

  private final ClientContext context;
  private final Clock clock;
  private final Path folder;
  private final List<Endpoint> endpoints;
  private final long id = new SecureRandom().nextLong();
  private final Map<Integer, Failed> failures = new ConcurrentSkipListMap<>();
  private volatile boolean answered;
  private Health atStart;

  /** Where one call goes, and the socket that it closes when it ends. */
  public record Endpoint(InetSocketAddress server, UdpSocket socket) {}

  /** The content of clients.json. Calls count from 1. The silent ones failed for no answer. */
  record Summary(
      String callId,
      int calls,
      Map<Integer, String> failures,
      List<Integer> silent,
      long misrouted,
      long strangers,
      Health health) {}

  private interface Call {
    void run(int number, Endpoint endpoint) throws IOException, BadInputException;
  }

  public ManyCalls(ClientContext context, Path folder, List<Endpoint> endpoints) {
    this.context = context;
    this.clock = context.clock();
    this.folder = folder;
    this.endpoints = endpoints;
  }

  public void confer() throws IOException {
    Map<Integer, Party> parties = new ConcurrentSkipListMap<>();
    runAll(
        0,
        false,
        (number, endpoint) -> {
          CallKind kind = new CallKind(Flow.CONFERENCE, false, id, number, endpoints.size());
          Path own = folder.resolve("party-" + number);
          Party party = new Party(context, kind, own, endpoint.server(), endpoint.socket());
          parties.put(number, party);
          party.run(this::healthAtStart);
        });
    Health health = healthAtStart().sinceThen(0, 0);
    for (Party party : parties.values()) {
      party.finish(callId(), healthAtStart());
    }
    writeSummary(
        parties.values().stream().mapToLong(Party::misrouted).sum(),
        parties.values().stream().mapToLong(Party::strangers).sum(),
        health);
  }

  /** Each starts {@code gapNs} after the one before, or later if they must not overlap. */
  public void shakeHands(long gapNs, boolean inTurn) throws IOException {
    CallKind kind = CallKind.of(context.terms().flow(), true);
    Health start = healthAtStart();
    long startNs = clock.nowNs();
    try (CallLogs logs = new CallLogs(context, folder)) {
      runAll(
          gapNs,
          inTurn,
          (number, endpoint) -> {
            var connection =
                new ServerConnection(context, kind, logs, endpoint.server(), endpoint.socket());
            CallSetup setup = new CallSetup(context, connection);
            try {
              setup.run();
              connection.hangUp();
            } finally {
              connection.close();
              if (connection.caller.cookieNs() >= 0) {
                answered = true;
              }
              setup.log(logs.setups);
            }
          });
    }
    writeSummary(0, 0, start.sinceThen(startNs, clock.nowNs()));
  }

  private void runAll(long gapNs, boolean inTurn, Call call) throws IOException {
    List<Thread> threads = new ArrayList<>();
    long dueNs = clock.nowNs();
    for (int i = 0; i < endpoints.size() && !context.pipe().wantsStop(); i++) {
      int number = i + 1;
      clock.sleepUntil(dueNs);
      dueNs = clock.nowNs() + gapNs;
      threads.add(clock.start("call", () -> runOne(call, number)));
      if (inTurn) {
        clock.join(threads.get(i));
        // One by one, the rest would take minutes to fail on a path that carries no UDP.
        if (number == MOST_UNANSWERED && !answered && wasSilent(number)) {
          throw new Failed.NoAnswerException(failures.get(number).message());
        }
      }
    }
    for (Thread thread : threads) {
      clock.join(thread);
    }
    if (context.pipe().wantsStop()) {
      throw new IOException("stopped before the end of the calls");
    }
  }

  private void runOne(Call call, int number) {
    try {
      call.run(number, endpoints.get(number - 1));
    } catch (IOException | BadInputException e) {
      failures.put(number, Failed.of(e));
    }
  }

  private boolean wasSilent(int number) {
    return failures.get(number).code() == Failed.Code.NO_ANSWER;
  }

  private synchronized Health healthAtStart() {
    atStart = atStart == null ? context.settings().sampleHealth() : atStart;
    return atStart;
  }

  private String callId() {
    return HexFormat.of().toHexDigits(id);
  }

  private void writeSummary(long misrouted, long strangers, Health health) throws IOException {
    Map<Integer, String> messages = new TreeMap<>();
    failures.forEach((number, failure) -> messages.put(number, failure.message()));
    List<Integer> silent = failures.keySet().stream().filter(this::wasSilent).toList();
    Json.write(
        folder.resolve("clients.json"),
        new Summary(callId(), endpoints.size(), messages, silent, misrouted, strangers, health));
  }
}
