package curvecall.server;

import curvecall.crypto.protection.Protection;
import curvecall.io.call.DtlsChannel;
import curvecall.io.call.Traffic;
import curvecall.io.stream.Demultiplexer.Arrival;
import curvecall.io.system.Clock;
import curvecall.io.system.Failed.NoAnswerException;
import curvecall.rtp.handshake.CallKey;
import curvecall.rtp.handshake.Message;
import curvecall.rtp.handshake.Message.Hello;
import curvecall.rtp.handshake.Message.Notice;
import curvecall.rtp.handshake.Message.Phase;
import curvecall.rtp.handshake.Message.Probe;
import curvecall.rtp.handshake.Message.Receipt;
import curvecall.rtp.handshake.Message.Refuse;
import curvecall.rtp.handshake.Message.Reply;
import curvecall.rtp.handshake.Message.Round;
import curvecall.rtp.handshake.Message.Step;
import curvecall.rtp.handshake.Message.Topic;
import curvecall.rtp.handshake.Messages;
import curvecall.rtp.handshake.Notices;
import curvecall.rtp.packet.Route;
import curvecall.rtp.packet.RtpPacket;
import curvecall.rtp.payload.MediaFormat;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * The server's end of one call's control messages. The event loop hands it what arrives, and the
 * call's own thread waits on it.
 */
final class ClientConnection {
  private static final long POLL_NS = 20_000_000;

  final Hello hello;
  final InetSocketAddress address;
  final long callId;
  final Notices notices;
  final Traffic keyTraffic = new Traffic();
  final DtlsChannel dtls; // null unless the suite uses it

  private final ServerCall.Context context;
  private final Protection protection;
  private final Clock clock;
  private final CallKey key;
  private final Map<Step, byte[]> rounds = new ConcurrentHashMap<>();
  private volatile Thread waiter;
  private volatile Message lastAnswer;
  private volatile Probe newestProbe;
  private volatile long lastHeardNs;
  private volatile boolean hungUp;
  private volatile boolean over;
  private volatile long mediaEndNs;
  private volatile long packetsAnnounced = Reply.NOT_ENDED;
  private volatile Consumer<Arrival> onMedia;
  private volatile Consumer<Notice> onNotice = notice -> {};

  ClientConnection(
      ServerCall.Context context,
      Hello hello,
      InetSocketAddress address,
      ServerOrder.Offer offer,
      long callId) {
    this.context = context;
    this.hello = hello;
    this.address = address;
    this.callId = callId;
    protection = offer.protection();
    clock = context.threads().clock();
    key = new CallKey(context.settings().callKey());
    notices = new Notices(hello.nonce());
    lastHeardNs = mediaEndNs = clock.nowNs();
    dtls =
        protection.suite().inBandHandshake() == null
            ? null
            : new DtlsChannel(clock, offer.mtu(), this::sendDtls, () -> !hungUp);
  }

  void hangUp() {
    hungUp = true;
  }

  boolean isAnswerTo(Hello other) {
    return other.nonce() == hello.nonce();
  }

  /** Takes an authentic message from the client's address, on the event loop. */
  void onMessage(Message message, long arrivalNs) {
    if (over && !hasLastWord()) {
      return;
    }
    if (message instanceof Hello repeated && isAnswerTo(repeated)) {
      answerAgain();
    } else if (message instanceof Round round && round.nonce() == hello.nonce()) {
      onRound(round, arrivalNs);
    } else if (message instanceof Probe probe && probe.callId() == callId) {
      onProbe(probe, arrivalNs);
    } else if (message instanceof Receipt receipt) {
      notices.onReceipt(receipt);
    } else if (message instanceof Notice notice && notice.route().from() == hello.kind().party()) {
      onNotice(notice);
    }
  }

  /** The call's thread has ended. */
  void end() {
    over = true;
  }

  /** Any other answer would keep a client waiting for a call that the server has given up. */
  private boolean hasLastWord() {
    return lastAnswer instanceof Refuse
        || packetsAnnounced != Reply.NOT_ENDED
        || reached(Phase.BYE);
  }

  /** A repeated message means that our answer was lost. It gets the same, and no second key. */
  private void answerAgain() {
    Message answer = lastAnswer;
    if (answer != null) {
      send(answer);
    }
  }

  private void onRound(Round round, long arrivalNs) {
    if (rounds.putIfAbsent(round.step(), round.content()) == null) {
      lastHeardNs = arrivalNs;
      wake();
    } else {
      answerAgain();
    }
  }

  private void onProbe(Probe probe, long arrivalNs) {
    if (lastAnswer instanceof Refuse) {
      answerAgain();
      return;
    }
    // An old probe may be reordered or replayed, so it does not show that the client is there.
    if (!reached(probe.phase()) || probe.clientSendNs() - newestProbe.clientSendNs() > 0) {
      newestProbe = probe;
      lastHeardNs = arrivalNs;
    }
    send(
        new Reply(
            callId,
            probe.phase(),
            probe.clientSendNs(),
            arrivalNs,
            clock.nowNs(),
            packetsAnnounced));
    // Notices are repeated only on a probe, so that a client that has gone is sent nothing more.
    notices.poll(arrivalNs).forEach(this::send);
  }

  private void onNotice(Notice notice) {
    boolean isNew = !notices.has(notice.route(), notice.topic());
    Optional<Receipt> receipt = notices.onNotice(notice);
    if (receipt.isPresent() && isNew) {
      onNotice.accept(notice);
      wake();
    }
    receipt.ifPresent(this::send);
  }

  /** Takes any other datagram from the client's address, on the event loop. */
  void onMediaOrDtls(ByteBuf datagram, long arrivalNs) {
    Consumer<Arrival> media = onMedia;
    if (!RtpPacket.looksLikeRtp(datagram)) {
      if (dtls != null) {
        dtls.add(ByteBufUtil.getBytes(datagram));
      }
    } else if (media != null) {
      // On an overfull uplink, probes wait behind the media or are dropped.
      lastHeardNs = arrivalNs;
      media.accept(new Arrival(ByteBufUtil.getBytes(datagram), arrivalNs));
    }
  }

  /** With null, the client's media is ignored, as it is at first. */
  void passMediaTo(Consumer<Arrival> receiver) {
    onMedia = receiver;
  }

  /** The listener sees each of the client's notices once. */
  void passNoticesTo(Consumer<Notice> listener) {
    onNotice = listener;
  }

  /** Sends a step of the handshake, and repeats it whenever the client asks again. */
  void answer(Message answer) {
    lastAnswer = answer;
    send(answer);
  }

  void post(Route route, Topic topic, byte[] content) {
    notices.post(route, topic, content, clock.nowNs(), hello.retryMs());
    notices.poll(clock.nowNs()).forEach(this::send);
  }

  void post(Topic topic, byte[] content) {
    post(new Route(Route.SERVER, hello.kind().party()), topic, content);
  }

  /** If it cannot be sent, the client asks again. */
  private synchronized void send(Message message) {
    ByteBuf datagram = Messages.encode(message, key);
    if (Traffic.agreesKeys(message, protection)) {
      keyTraffic.add(datagram.readableBytes());
    }
    context.socket().trySend(datagram, address);
  }

  private void sendDtls(byte[] datagram) {
    keyTraffic.add(datagram.length);
    context.socket().trySend(Unpooled.wrappedBuffer(datagram), address);
  }

  /** The replies say from now on that all the media has been sent. */
  void announceEnd(long packetsSent) {
    packetsAnnounced = packetsSent;
  }

  byte[] awaitRound(Step step) throws NoAnswerException {
    return inHandshake(() -> rounds.get(step));
  }

  byte[] awaitKeyNotice(Topic topic) throws NoAnswerException {
    return inHandshake(() -> notices.content(toServer(), topic));
  }

  private byte[] inHandshake(Supplier<byte[]> content) throws NoAnswerException {
    if (!await(() -> content.get() != null)) {
      throw new NoAnswerException("the client fell silent during the handshake");
    }
    return content.get();
  }

  boolean hasSentItsLastPacket() {
    return notices.has(toServer(), Topic.END);
  }

  private Route toServer() {
    return new Route(hello.kind().party(), Route.SERVER);
  }

  /** The client counts as there until then, or until its next probe. */
  void allowSilenceUntil(long untilNs) {
    lastHeardNs = untilNs;
  }

  /** Media starts now. Under supervision, the patience then runs from its end at the earliest. */
  void expectMedia(MediaFormat format) {
    if (context.settings().supervised()) {
      mediaEndNs = clock.nowNs() + format.durationNs();
    }
  }

  /** Returns false if the client has gone before the condition held. */
  boolean await(BooleanSupplier condition) {
    waiter = Thread.currentThread();
    while (!condition.getAsBoolean() && isThere()) {
      clock.park(POLL_NS);
    }
    return condition.getAsBoolean();
  }

  private void wake() {
    clock.unpark(waiter);
  }

  boolean reached(Phase phase) {
    Probe probe = newestProbe;
    return probe != null && probe.phase().compareTo(phase) >= 0;
  }

  boolean isThere() {
    long silenceNs = Math.min(clock.nowNs() - lastHeardNs, clock.nowNs() - mediaEndNs);
    return !hasHungUp() && silenceNs < context.patienceNs();
  }

  /** Under supervision, even a sender that is far behind its schedule plays to the end. */
  boolean wantsMedia() {
    return context.settings().supervised() ? !hasHungUp() : isThere();
  }

  private boolean hasHungUp() {
    return hungUp || reached(Phase.BYE);
  }
}
