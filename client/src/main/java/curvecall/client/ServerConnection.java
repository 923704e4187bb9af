package curvecall.client;

import curvecall.crypto.BadInputException;
import curvecall.crypto.protection.Protection;
import curvecall.io.call.DtlsChannel;
import curvecall.io.call.Traffic;
import curvecall.io.stream.Demultiplexer;
import curvecall.io.stream.Demultiplexer.Arrival;
import curvecall.io.stream.Slowdown;
import curvecall.io.system.Clock;
import curvecall.io.system.Failed;
import curvecall.io.system.UdpSocket;
import curvecall.rtp.handshake.CallKey;
import curvecall.rtp.handshake.CallKind;
import curvecall.rtp.handshake.Caller;
import curvecall.rtp.handshake.ClientHandshake;
import curvecall.rtp.handshake.Message;
import curvecall.rtp.handshake.Message.Accept;
import curvecall.rtp.handshake.Message.Notice;
import curvecall.rtp.handshake.Message.Receipt;
import curvecall.rtp.handshake.Message.Reply;
import curvecall.rtp.handshake.Message.Round;
import curvecall.rtp.handshake.Message.Topic;
import curvecall.rtp.handshake.Messages;
import curvecall.rtp.handshake.Notices;
import curvecall.rtp.packet.Route;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/**
 * The client's end of one call's control messages. They flow only while the call's own thread is in
 * one of the methods that wait.
 */
final class ServerConnection {
  final CallKind kind;
  final InetSocketAddress server;
  final UdpSocket socket;
  final Demultiplexer input;
  final ClientHandshake handshake;
  final Notices notices;
  final Traffic keyTraffic = new Traffic();
  final DtlsChannel dtls; // null unless the suite uses it
  final Caller caller;
  final long helloNs;

  private final ClientContext context;
  private final CallLogs logs;
  private final Clock clock;
  private final CallKey key;
  private final Slowdown slowdown;
  private Accept accept;
  private int roundsAnswered;
  private String lastRefusal;

  ServerConnection(
      ClientContext context,
      CallKind kind,
      CallLogs logs,
      InetSocketAddress server,
      UdpSocket raw) {
    this.context = context;
    this.kind = kind;
    this.logs = logs;
    this.server = server;
    clock = context.clock();
    socket = logs.capturing(raw, clock);
    key = new CallKey(context.settings().callKey());
    slowdown = context.slowdown();
    Protection protection = context.protection();
    String media = context.terms().media();
    handshake = slowdown.of(() -> new ClientHandshake(protection, media, kind, new SecureRandom()));
    notices = new Notices(handshake.hello().nonce());
    BooleanSupplier wanted = () -> !context.pipe().wantsStop();
    dtls =
        protection.suite().inBandHandshake() == null
            ? null
            : new DtlsChannel(clock, context.settings().mtu(), this::sendDtls, wanted);
    input = new Demultiplexer(server, clock, this::onArrival);
    socket.listen(input);
    helloNs = clock.nowNs();
    long lingerNs = context.terms().lingerMs() * 1_000_000;
    caller = new Caller(handshake.hello(), context.patienceNs(), lingerNs, helloNs);
    caller.hold(true);
  }

  private void onArrival(Arrival arrival) {
    byte[] datagram = arrival.datagram();
    if (dtls != null && datagram.length > 0 && DtlsChannel.looksLikeDtls(datagram[0])) {
      dtls.add(datagram);
    }
    logs.capture(datagram, server, socket.address(), arrival.arrivalNs());
  }

  private void sendDtls(byte[] datagram) {
    keyTraffic.add(datagram.length);
    socket.trySend(Unpooled.wrappedBuffer(datagram), server);
  }

  Accept awaitAccept() throws IOException, BadInputException {
    await(() -> accept != null);
    return accept;
  }

  int roundsAnswered() {
    return roundsAnswered;
  }

  /** Any thread may post. The notice leaves when the call's own thread next wakes. */
  void post(int to, Topic topic, byte[] content) {
    notices.post(new Route(kind.party(), to), topic, content, clock.nowNs(), caller.retryMs());
  }

  /** Null until the server has sent it. */
  byte[] fromServer(Topic topic) {
    return notices.content(new Route(Route.SERVER, kind.party()), topic);
  }

  /** Lets the media flow. {@code onStart} runs if the server says that the client may send. */
  void play(BooleanSupplier held, Runnable onStart) throws IOException, BadInputException {
    await(() -> !held.getAsBoolean());
    caller.hold(false);
    if (kind.flow() == CallKind.Flow.ONE_WAY) {
      await(caller::isPlaying);
    } else {
      awaitStart();
      onStart.run();
    }
    if (context.terms().supervised()) {
      caller.sitOutSilenceUntil(clock.nowNs() + accept.stream().format().durationNs());
    }
    await(caller::ended);
  }

  private void awaitStart() throws IOException, BadInputException {
    await(() -> caller.ended() || fromServer(Topic.START) != null);
    if (fromServer(Topic.START) == null) {
      throw new Failed.NoAnswerException("the call ended before the server's word to start came");
    }
  }

  void hangUp() throws IOException, BadInputException {
    caller.hangUp(clock.nowNs());
    await(caller::ended);
  }

  /** Takes the messages that have come and sends those that are due, without waiting. */
  void catchUp() throws IOException, BadInputException {
    for (boolean more = true; more; ) {
      more = exchangeMessages(false);
    }
  }

  void await(BooleanSupplier condition) throws IOException, BadInputException {
    while (!condition.getAsBoolean()) {
      exchangeMessages(true);
    }
  }

  /** Sends what is due, and takes one message. Returns whether there was one. */
  private boolean exchangeMessages(boolean wait) throws IOException, BadInputException {
    if (context.pipe().wantsStop()) {
      throw new IOException("stopped before the end of the call");
    }
    try {
      caller.onMedia(input.lastMediaNs());
      notices.poll(clock.nowNs()).forEach(this::send);
      caller.poll(clock.nowNs()).ifPresent(this::send);
      Arrival arrival =
          input.pollControl(wait ? notices.nextDueNs(caller.nextSendNs()) : clock.nowNs());
      if (arrival != null) {
        receive(arrival);
      }
      return arrival != null;
    } catch (Caller.Failed e) {
      if (lastRefusal != null) {
        throw new IOException("this host refuses to send to the server: " + lastRefusal, e);
      }
      throw e.silence
          ? new Failed.NoAnswerException(e.getMessage())
          : new IOException(e.getMessage(), e);
    }
  }

  /** The protocol survives a refused datagram like any loss. */
  private void send(Message message) {
    ByteBuf datagram = Messages.encode(message, key);
    if (Traffic.agreesKeys(message, context.protection())) {
      keyTraffic.add(datagram.readableBytes());
    }
    lastRefusal = socket.trySend(datagram, server);
  }

  private void receive(Arrival arrival) throws BadInputException, Caller.Failed {
    Message message;
    try {
      message = Messages.decode(Unpooled.wrappedBuffer(arrival.datagram()), key);
    } catch (BadInputException e) {
      return;
    }
    if (message instanceof Round round) {
      Optional<Round> answer = slowdown.of(() -> handshake.answer(round));
      if (answer.isPresent()) {
        roundsAnswered++;
        caller.sendRound(answer.get(), clock.nowNs());
      }
    } else if (message instanceof Notice notice && notice.route().from() != kind.party()) {
      notices.onNotice(notice).ifPresent(this::send);
    } else if (message instanceof Receipt receipt) {
      notices.onReceipt(receipt);
    }
    if (!caller.onMessage(message, arrival.arrivalNs())) {
      return;
    }
    if (message instanceof Accept accepted) {
      accept = accepted;
    } else if (message instanceof Reply reply) {
      logs.probes.row(
          reply.clientSendNs(), reply.serverReceiveNs(), reply.serverSendNs(), arrival.arrivalNs());
    }
  }

  /** When this returns, nothing more arrives. */
  void close() throws IOException {
    if (dtls != null) {
      dtls.close();
    }
    socket.close();
  }
}
