package curvecall.server;

import curvecall.crypto.BadInputException;
import curvecall.crypto.suite.Sealer;
import curvecall.io.stream.CallThreads;
import curvecall.io.stream.SendStream;
import curvecall.io.stream.Slowdown;
import curvecall.io.system.Clock;
import curvecall.io.system.ControlPipe;
import curvecall.io.system.DiskWriter;
import curvecall.io.system.Failed;
import curvecall.io.system.UdpSocket;
import curvecall.rtp.handshake.CallKey;
import curvecall.rtp.handshake.Message;
import curvecall.rtp.handshake.Message.Hello;
import curvecall.rtp.handshake.Message.Phase;
import curvecall.rtp.handshake.Message.Probe;
import curvecall.rtp.handshake.Message.Refuse;
import curvecall.rtp.handshake.Message.Reply;
import curvecall.rtp.handshake.Message.Round;
import curvecall.rtp.handshake.Message.Step;
import curvecall.rtp.handshake.Messages;
import curvecall.rtp.handshake.ServerHandshake;
import curvecall.rtp.packet.StreamDescription;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;

/**
 * The server's side of one call. Its own thread agrees keys, waits until the client asks for the
 * stream, and waits while that is sent. The event loop calls the methods that answer a message.
 */
final class ServerCall {
  private static final long POLL_NS = 20_000_000;

  private final Context context;
  private final Clock clock;
  private final Hello hello;
  private final InetSocketAddress client;
  private final ServerOrder.Offer offer;
  private final SecureRandom random = new SecureRandom();
  private final long id = random.nextLong();
  private final Map<Step, byte[]> rounds = new ConcurrentHashMap<>();
  private volatile Thread thread;
  private volatile Message lastAnswer;
  private volatile Probe newestProbe;
  private volatile long lastHeardNs;
  private volatile boolean hungUp;
  private volatile long packetsAnnounced = Reply.NOT_ENDED;

  /** What all the calls of a server share. */
  record Context(ServerOrder settings, UdpSocket socket, CallThreads threads, ControlPipe pipe) {}

  ServerCall(Context context, Hello hello, InetSocketAddress client, ServerOrder.Offer offer) {
    this.context = context;
    this.clock = context.threads().clock();
    this.hello = hello;
    this.client = client;
    this.offer = offer;
    this.lastHeardNs = clock.nowNs();
  }

  void hangUp() {
    hungUp = true;
  }

  boolean isAnswerTo(Hello other) {
    return other.nonce() == hello.nonce();
  }

  /** A repeated hello gets the same answer, and no second key. */
  Optional<Message> answerAgain(Hello repeated) {
    return Optional.ofNullable(isAnswerTo(repeated) ? lastAnswer : null);
  }

  /** A new round goes to the call's own thread. A repeated one means that our answer was lost. */
  Optional<Message> answer(Round round, long arrivalNs) {
    if (round.nonce() != hello.nonce()) {
      return Optional.empty();
    }
    if (rounds.putIfAbsent(round.step(), round.content()) != null) {
      return Optional.ofNullable(lastAnswer);
    }
    lastHeardNs = arrivalNs;
    clock.unpark(thread);
    return Optional.empty();
  }

  Optional<Message> answer(Probe probe, long arrivalNs) {
    if (probe.callId() != id) {
      return Optional.empty();
    }
    // An old probe may be reordered or replayed, so it does not show that the client is there.
    if (newestProbe == null || probe.clientSendNs() - newestProbe.clientSendNs() > 0) {
      newestProbe = probe;
      lastHeardNs = arrivalNs;
    }
    return Optional.of(
        new Reply(
            id, probe.phase(), probe.clientSendNs(), arrivalNs, clock.nowNs(), packetsAnnounced));
  }

  /** Empty if the call never got as far as a stream. A failed call does not fail the server. */
  Optional<CallRecorder.CallEnded> run() throws IOException {
    thread = Thread.currentThread();
    StreamDescription stream = StreamDescription.random(offer.format(), random);
    Sealer sealer;
    try {
      sealer = agreeKeys(new ServerHandshake(offer.protection(), hello, id, stream, random));
    } catch (BadInputException | RuntimeException e) {
      send(new Refuse(hello.nonce(), Failed.of(e).message()));
      return Optional.empty();
    }
    return await(() -> reached(Phase.PLAY)) ? Optional.of(play(stream, sealer)) : Optional.empty();
  }

  private Sealer agreeKeys(ServerHandshake handshake) throws BadInputException {
    Slowdown slowdown = new Slowdown(context.settings().slowdown(), clock);
    send(slowdown.of(handshake::answerHello));
    while (handshake.awaited() != null) {
      var unused = slowdown.of(handshake::deriveEarly);
      if (!await(() -> rounds.containsKey(handshake.awaited()))) {
        throw new BadInputException("the client fell silent during the handshake");
      }
      send(slowdown.of(() -> handshake.answerRound(rounds.get(handshake.awaited()))));
    }
    return slowdown.sealer(handshake.sealer());
  }

  /** If it cannot be sent, the client asks again. */
  private void send(Message answer) {
    lastAnswer = answer;
    CallKey key = new CallKey(context.settings().callKey());
    context.socket().trySend(Messages.encode(answer, key), client);
  }

  private CallRecorder.CallEnded play(StreamDescription stream, Sealer sealer) throws IOException {
    boolean precompute = context.settings().precompute();
    CallThreads threads = context.threads().forCallsOf(offer);
    SendStream sender =
        new SendStream(stream, sealer, precompute, context.socket(), client, threads);
    if (offer.protection().sealsFrames()) {
      sender.sealFrames(offer.maxPayload());
    }
    CallRecorder recorder = new CallRecorder(id, offer, context.settings(), sender);
    context.pipe().send(recorder.started());
    try (DiskWriter disk = context.threads().newDiskWriter()) {
      recorder.play(clock, disk, this::clientIsThere);
      // Close the log and write the summary after BYE, so that they cannot delay the last packets.
      announceEnd(sender, recorder);
    } catch (IOException | RuntimeException e) {
      recorder.fail(e);
      announceEnd(sender, recorder);
    }
    return recorder.finish();
  }

  /** Tells the client that the stream has ended, whether whole or cut short, and waits for BYE. */
  private void announceEnd(SendStream sender, CallRecorder recorder) {
    if (recorder.completed() || clientIsThere()) {
      packetsAnnounced = sender.counts().packetsSent();
    }
    await(() -> reached(Phase.BYE));
  }

  /** Returns false if the client has gone before the condition held. */
  private boolean await(BooleanSupplier condition) {
    while (!condition.getAsBoolean() && clientIsThere()) {
      clock.park(POLL_NS);
    }
    return condition.getAsBoolean();
  }

  private boolean reached(Phase phase) {
    Probe probe = newestProbe;
    return probe != null && probe.phase().compareTo(phase) >= 0;
  }

  private boolean clientIsThere() {
    return !hungUp
        && !reached(Phase.BYE)
        && clock.nowNs() - lastHeardNs < context.settings().patienceMs() * 1_000_000;
  }
}
