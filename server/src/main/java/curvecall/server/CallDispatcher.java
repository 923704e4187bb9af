package curvecall.server;

import curvecall.crypto.BadInputException;
import curvecall.crypto.protection.Protection;
import curvecall.io.call.DtlsChannel;
import curvecall.io.stream.CallThreads;
import curvecall.io.system.Clock;
import curvecall.io.system.ControlPipe;
import curvecall.io.system.Event;
import curvecall.io.system.UdpSocket;
import curvecall.rtp.control.CallKey;
import curvecall.rtp.control.CookieIssuer;
import curvecall.rtp.control.Message;
import curvecall.rtp.control.Message.ForeignHello;
import curvecall.rtp.control.Message.Hello;
import curvecall.rtp.control.Message.Refuse;
import curvecall.rtp.control.Messages;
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
  private final ServerContext context;
  private final ServerOrder settings;
  private final CallKey key;
  private final CookieIssuer cookies = new CookieIssuer(new SecureRandom());

  /** The event loop alone uses these two. The fields below are guarded by this object's lock. */
  private final Map<InetSocketAddress, Seat> seats = new HashMap<>();

  private final Map<Long, Call> calls = new HashMap<>();
  private final Set<Seat> running = new HashSet<>();
  private int streamsEnded;
  private boolean closed;

  private record Seat(ClientConnection client, Call call) {}

  /** No call is running, and no more will be taken. */
  record Finished() implements Event {}

  public CallDispatcher(ServerOrder settings, UdpSocket socket, Clock clock, ControlPipe pipe) {
    this.context = new ServerContext(settings, socket, new CallThreads(clock), pipe);
    this.settings = settings;
    this.key = new CallKey(settings.callKey());
  }

  @Override
  public void onDatagram(ByteBuf datagram, InetSocketAddress caller, long arrivalNs) {
    Seat seat = seats.get(caller);
    if (isMediaOrDtls(datagram)) {
      if (seat != null) {
        seat.client().onMediaOrDtls(datagram, arrivalNs);
      }
      return;
    }
    Message message;
    try {
      message = Messages.decode(datagram, key);
    } catch (BadInputException e) {
      return; // a sender without the call key gets no answer
    }
    if (seat != null && seat.client().owns(message)) {
      seat.client().onMessage(message, arrivalNs);
      seat.call().checkForAbsentees(arrivalNs);
    } else if (message instanceof Hello hello && !isRunning(seat)) {
      admit(hello, caller, arrivalNs).ifPresent(answer -> send(answer, caller));
    } else if (message instanceof ForeignHello hello) {
      send(hello.refusal(), caller);
    }
  }

  /** If it cannot be sent, the caller asks again. */
  private void send(Message answer, InetSocketAddress caller) {
    context.socket().trySend(Messages.encode(answer, key), caller);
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
    Message.Request request = hello.request();
    if (!settings.takes(request.topology())) {
      return Optional.of(
          new Refuse(
              hello.nonce(),
              "it takes no calls of that kind; a two-way call needs serve --two-way"));
    }
    List<Offer> matching =
        settings.offers().stream()
            .filter(offer -> isAskedFor(offer.protection(), request))
            .toList();
    for (Offer offer : matching) {
      if (offer.medium().name().equals(request.media())) {
        return start(hello, caller, offer, nowNs);
      }
    }
    Stream<String> choices =
        matching.isEmpty()
            ? settings.protections().stream().map(CallDispatcher::describe)
            : matching.stream().map(offer -> offer.medium().name());
    return Optional.of(Refuse.offeringOnly(hello.nonce(), choices));
  }

  private static boolean isAskedFor(Protection protection, Message.Request request) {
    return protection.suiteOnTheWire().equals(request.suite())
        && protection.curveOnTheWire().equals(request.curve());
  }

  private static String describe(Protection protection) {
    return protection.suiteName()
        + (protection.curve() == null ? "" : " on " + protection.curveOnTheWire());
  }

  private synchronized boolean isRunning(Seat seat) {
    return running.contains(seat);
  }

  /** Returns the refusal, if there is no room for the call. */
  private synchronized Optional<Message> start(
      Hello hello, InetSocketAddress caller, Offer offer, long nowNs) {
    int places = (int) running.stream().filter(seat -> seat.client().holdsAPlace()).count();
    if (places >= settings.maxCalls()) {
      return Optional.of(new Refuse(hello.nonce(), "the server is busy"));
    }
    if (takesNoMore(streamsEnded + places)) {
      return Optional.of(new Refuse(hello.nonce(), "the server takes no more calls"));
    }
    long id = hello.request().callId();
    calls.entrySet().removeIf(each -> each.getKey() != id && each.getValue().isOver());
    Call call = calls.computeIfAbsent(id, unused -> new Call(context, offer, hello.request()));
    if (call.gaveUpOn(hello.party())) {
      return Optional.empty(); // as for any client that was silent for too long
    }
    String obstacle = call.obstacle(hello);
    if (obstacle != null) {
      return Optional.of(new Refuse(hello.nonce(), obstacle));
    }
    Seat seat = new Seat(call.admit(hello, caller), call);
    cookies.spend(hello, nowNs);
    seats.values().retainAll(running);
    seats.put(caller, seat);
    running.add(seat);
    context.clock().start("call", () -> end(seat, call.attend(seat.client())));
    return Optional.empty();
  }

  private synchronized void end(Seat seat, Optional<Peer.CallEnded> ended) throws IOException {
    seat.client().end();
    running.remove(seat);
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

  void setOffset(Long offsetNs) {
    context.threads().pacing().setOffset(offsetNs);
  }

  /** Admits no more calls, and ends those that are running. */
  synchronized void close() throws InterruptedException {
    closed = true;
    hangUp();
  }

  /** Ends the running calls now. One whose BYE was lost would otherwise wait for seconds. */
  synchronized void hangUp() throws InterruptedException {
    running.forEach(seat -> seat.client().hangUp());
    while (!running.isEmpty()) {
      wait();
    }
  }
}
