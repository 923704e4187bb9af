package curvecall.server;

import curvecall.crypto.BadInputException;
import curvecall.crypto.protection.Protection;
import curvecall.io.Runner;
import curvecall.io.UdpSocket;
import curvecall.rtp.handshake.CallKey;
import curvecall.rtp.handshake.CookieJar;
import curvecall.rtp.handshake.Message;
import curvecall.rtp.handshake.Message.Hello;
import curvecall.rtp.handshake.Message.Probe;
import curvecall.rtp.handshake.Messages;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Answers control messages on the event loop. The tag and the cookie are checked here; curve
 * arithmetic happens only afterwards, on the call's own thread.
 */
final class Switchboard implements UdpSocket.Listener {
  /** Keeps a refusal within the smallest MTU. */
  private static final int LONGEST_LIST = 200;

  private final Settings settings;
  private final List<Protection> offered;
  private final UdpSocket socket;
  private final Runner runner;
  private final CallKey key;
  private final SecureRandom random = new SecureRandom();
  private final Pacing pacing = new Pacing();
  private final CookieJar cookies = new CookieJar(random);

  /** The event loop alone uses this. The fields below it are guarded by this object's lock. */
  private final Map<InetSocketAddress, Call> calls = new HashMap<>();

  private final Set<Call> running = new HashSet<>();
  private int streamsEnded;
  private boolean closed;

  Switchboard(Settings settings, List<Protection> offered, UdpSocket socket, Runner runner) {
    this.settings = settings;
    this.offered = offered;
    this.socket = socket;
    this.runner = runner;
    this.key = new CallKey(settings.callKey());
  }

  @Override
  public void onDatagram(ByteBuf datagram, InetSocketAddress caller, long arrivalNs) {
    try {
      Message message = Messages.decode(datagram, key);
      Call call = calls.get(caller);
      Optional<Message> answer = Optional.empty();
      if (message instanceof Hello hello) {
        // A new hello from an address whose call is over is a new call.
        boolean known = call != null && (call.isAnswerTo(hello) || isRunning(call));
        answer = known ? call.answerAgain(hello) : admit(hello, caller, arrivalNs);
      } else if (message instanceof Message.Round round && call != null) {
        answer = call.answer(round, arrivalNs);
      } else if (message instanceof Probe probe && call != null) {
        answer = call.answer(probe, arrivalNs);
      }
      if (answer.isPresent()) {
        socket.send(Messages.encode(answer.get(), key), caller);
      }
    } catch (BadInputException | IOException e) {
      // A stranger gets no answer, and a caller whose answer could not be sent will ask again.
    }
  }

  private Optional<Message> admit(Hello hello, InetSocketAddress caller, long nowNs) {
    if (!cookies.accepts(hello, caller, nowNs)) {
      return Optional.of(cookies.issue(hello, caller, nowNs));
    }
    try {
      Protection protection = protectionFor(hello);
      Settings.Media media = mediaFor(hello);
      Call call = new Call(hello, caller, protection, media, settings, socket, pacing, runner);
      start(call, caller);
      return Optional.empty();
    } catch (BadInputException e) {
      return Optional.of(new Message.Refuse(hello.nonce(), e.getMessage()));
    }
  }

  private synchronized boolean isRunning(Call call) {
    return running.contains(call);
  }

  private synchronized void start(Call call, InetSocketAddress caller) throws BadInputException {
    if (running.size() >= settings.maxCalls()) {
      throw new BadInputException("the server is busy");
    }
    if (takesNoMore(streamsEnded + running.size())) {
      throw new BadInputException("the server takes no more calls");
    }
    calls.values().retainAll(running);
    calls.put(caller, call);
    running.add(call);
    Runner.startDaemon("call", () -> end(call, call.run()));
  }

  private synchronized void end(Call call, Optional<Call.Summary> summary) throws IOException {
    running.remove(call);
    if (summary.isPresent()) {
      streamsEnded++;
      // The next caller would find the source broken too.
      closed |= summary.get().sourceFailure() != null;
      runner.tell("call", summary.get());
    }
    if (running.isEmpty() && takesNoMore(streamsEnded)) {
      runner.tell("finished", Map.of());
    }
    notifyAll();
  }

  private boolean takesNoMore(int taken) {
    return closed || (settings.totalCalls() != null && taken >= settings.totalCalls());
  }

  private Protection protectionFor(Hello hello) throws BadInputException {
    return choose(
        offered,
        p -> p.suiteOnTheWire().equals(hello.suite()) && p.curveOnTheWire().equals(hello.curve()),
        p -> p.suite().name() + (p.curve() == null ? "" : " on " + p.curveOnTheWire()));
  }

  private Settings.Media mediaFor(Hello hello) throws BadInputException {
    return choose(
        settings.media(), media -> media.name().equals(hello.media()), Settings.Media::name);
  }

  private static <T> T choose(List<T> choices, Predicate<T> wanted, Function<T, String> name)
      throws BadInputException {
    for (T choice : choices) {
      if (wanted.test(choice)) {
        return choice;
      }
    }
    String all = choices.stream().map(name).collect(Collectors.joining(", "));
    throw new BadInputException(
        "it offers only "
            + (all.length() > LONGEST_LIST ? all.substring(0, LONGEST_LIST) + "..." : all));
  }

  /** Admits no more calls, and waits for those that are running. */
  synchronized void close() throws InterruptedException {
    closed = true;
    while (!running.isEmpty()) {
      wait();
    }
  }
}
