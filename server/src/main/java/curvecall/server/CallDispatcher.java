package curvecall.server;

import curvecall.crypto.BadInputException;
import curvecall.crypto.protection.Protection;
import curvecall.io.call.DtlsChannel;
import curvecall.io.stream.CallThreads;
import curvecall.io.system.Clock;
import curvecall.io.system.ControlPipe;
import curvecall.io.system.Event;
import curvecall.io.system.UdpSocket;
import curvecall.rtp.handshake.CallKey;
import curvecall.rtp.handshake.CallKind;
import curvecall.rtp.handshake.CallKind.Flow;
import curvecall.rtp.handshake.CookieIssuer;
import curvecall.rtp.handshake.Message;
import curvecall.rtp.handshake.Message.Hello;
import curvecall.rtp.handshake.Message.Refuse;
import curvecall.rtp.handshake.Messages;
import curvecall.rtp.packet.RtpPacket;
import curvecall.server.ServerOrder.Offer;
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
import java.util.stream.Stream;

/**
 * Answers control messages on the event loop. The tag and the cookie are checked here; curve
 * arithmetic happens only afterwards, on the call's own thread.
 */
public final class CallDispatcher implements UdpSocket.Listener {
  private final ServerCall.Context context;
  private final ServerOrder settings;
  private final CallKey key;
  private final CookieIssuer cookies = new CookieIssuer(new SecureRandom());

  /** The event loop alone uses these two. The fields below are guarded by this object's lock. */
  private final Map<InetSocketAddress, ServerCall> calls = new HashMap<>();

  private final Map<Long, Conference> conferences = new HashMap<>();

  private final Set<ServerCall> running = new HashSet<>();
  private int streamsEnded;
  private boolean closed;

  /** No call is running, and no more will be taken. */
  record Finished() implements Event {}

  public CallDispatcher(ServerOrder settings, UdpSocket socket, Clock clock, ControlPipe pipe) {
    this.context = new ServerCall.Context(settings, socket, new CallThreads(clock), pipe);
    this.settings = settings;
    this.key = new CallKey(settings.callKey());
  }

  @Override
  public void onDatagram(ByteBuf datagram, InetSocketAddress caller, long arrivalNs) {
    ServerCall call = calls.get(caller);
    if (isMediaOrDtls(datagram)) {
      if (call != null) {
        call.client.onMediaOrDtls(datagram, arrivalNs);
      }
      return;
    }
    Message message;
    try {
      message = Messages.decode(datagram, key);
    } catch (BadInputException e) {
      return; // a sender without the call key gets no answer
    }
    // A new hello from an address whose call is over is a new call.
    if (message instanceof Hello hello
        && (call == null || !(call.client.isAnswerTo(hello) || isRunning(call)))) {
      // If the answer cannot be sent, the caller asks again.
      admit(hello, caller, arrivalNs)
          .ifPresent(answer -> context.socket().trySend(Messages.encode(answer, key), caller));
    } else if (call != null) {
      call.client.onMessage(message, arrivalNs);
      conferences.values().forEach(conference -> conference.checkForAbsentees(arrivalNs));
    }
  }

  private static boolean isMediaOrDtls(ByteBuf datagram) {
    return RtpPacket.looksLikeRtp(datagram)
        || (datagram.isReadable()
            && DtlsChannel.looksLikeDtls(datagram.getByte(datagram.readerIndex())));
  }

  private Optional<Message> admit(Hello hello, InetSocketAddress caller, long nowNs) {
    if (!cookies.accepts(hello, caller, nowNs)) {
      return Optional.of(cookies.issue(hello, caller, nowNs));
    }
    if (cookies.isSpent(hello)) {
      return Optional.empty(); // a replay, which would hold a place until our patience ran out
    }
    Flow flow = hello.kind().flow();
    if (flow != Flow.ONE_WAY && flow != settings.flow()) {
      return Optional.of(new Refuse(hello.nonce(), "it takes no calls of that kind"));
    }
    List<Offer> matching =
        settings.offers().stream().filter(offer -> isAskedFor(offer.protection(), hello)).toList();
    for (Offer offer : matching) {
      if (offer.media().equals(hello.media())) {
        return start(hello, caller, offer, nowNs);
      }
    }
    Stream<String> choices =
        matching.isEmpty()
            ? settings.protections().stream().map(CallDispatcher::describe)
            : matching.stream().map(Offer::media);
    return Optional.of(Refuse.offeringOnly(hello.nonce(), choices));
  }

  private static boolean isAskedFor(Protection protection, Hello hello) {
    return protection.suiteOnTheWire().equals(hello.suite())
        && protection.curveOnTheWire().equals(hello.curve());
  }

  private static String describe(Protection protection) {
    return protection.suiteName()
        + (protection.curve() == null ? "" : " on " + protection.curveOnTheWire());
  }

  private synchronized boolean isRunning(ServerCall call) {
    return running.contains(call);
  }

  /** Returns the refusal, if there is no room for the call. */
  private synchronized Optional<Message> start(
      Hello hello, InetSocketAddress caller, Offer offer, long nowNs) {
    int places = (int) running.stream().filter(ServerCall::holdsAPlace).count();
    if (places >= settings.maxCalls()) {
      return Optional.of(new Refuse(hello.nonce(), "the server is busy"));
    }
    if (takesNoMore(streamsEnded + places)) {
      return Optional.of(new Refuse(hello.nonce(), "the server takes no more calls"));
    }
    CallKind kind = hello.kind();
    Conference conference = null;
    if (kind.flow() == Flow.CONFERENCE) {
      conferences
          .entrySet()
          .removeIf(each -> each.getKey() != kind.conference() && each.getValue().isOver());
      conference =
          conferences.computeIfAbsent(
              kind.conference(), id -> new Conference(context, offer, kind));
      if (conference.gaveUpOn(kind.party())) {
        return Optional.empty(); // as for any client that was silent for too long
      }
      String obstacle = conference.obstacle(offer, kind);
      if (obstacle != null) {
        return Optional.of(new Refuse(hello.nonce(), obstacle));
      }
    }
    ServerCall call = new ServerCall(context, hello, caller, offer, conference);
    if (conference != null) {
      conference.admit(call.client);
    }
    cookies.spend(hello, nowNs);
    calls.values().retainAll(running);
    calls.put(caller, call);
    running.add(call);
    context.threads().clock().start("call", () -> end(call, call.run()));
    return Optional.empty();
  }

  private synchronized void end(ServerCall call, Optional<CallRecorder.CallEnded> ended)
      throws IOException {
    call.client.end();
    running.remove(call);
    if (ended.isPresent()) {
      streamsEnded++;
      // The next caller would find the source broken too.
      closed |= ended.get().summary().sourceFailure() != null;
      context.pipe().send(ended.get());
    }
    if (running.isEmpty() && takesNoMore(streamsEnded)) {
      context.pipe().send(new Finished());
    }
    notifyAll();
  }

  private boolean takesNoMore(int taken) {
    return closed || (settings.totalCalls() != null && taken >= settings.totalCalls());
  }

  void setPhase(Long phaseNs) {
    context.threads().pacing().setPhase(phaseNs);
  }

  /** Admits no more calls, and ends those that are running. */
  synchronized void close() throws InterruptedException {
    closed = true;
    hangUp();
  }

  /** Ends the running calls now. One whose BYE was lost would otherwise wait for seconds. */
  synchronized void hangUp() throws InterruptedException {
    running.forEach(call -> call.client.hangUp());
    while (!running.isEmpty()) {
      wait();
    }
  }
}
