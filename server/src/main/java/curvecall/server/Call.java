package curvecall.server;

import curvecall.crypto.BadInputException;
import curvecall.crypto.protection.Protection;
import curvecall.crypto.suite.KeyExchange;
import curvecall.crypto.suite.Sealer;
import curvecall.io.Clock;
import curvecall.io.DiskThread;
import curvecall.io.Health;
import curvecall.io.Runner;
import curvecall.io.UdpSocket;
import curvecall.rtp.handshake.CallKey;
import curvecall.rtp.handshake.Message;
import curvecall.rtp.handshake.Message.Hello;
import curvecall.rtp.handshake.Message.Phase;
import curvecall.rtp.handshake.Message.Probe;
import curvecall.rtp.handshake.Message.Reply;
import curvecall.rtp.handshake.Message.Round;
import curvecall.rtp.handshake.Message.Step;
import curvecall.rtp.handshake.Messages;
import curvecall.rtp.handshake.ServerHandshake;
import curvecall.rtp.packet.StreamDescription;
import curvecall.rtp.payload.MediaPacket;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** The server's side of one call, on a thread of its own: agree keys, wait for the word, stream. */
final class Call implements ServerHandshake.Line {
  /** From the client's word to the first packet, so that the control traffic is out of the way. */
  private static final long LEAD_NS = 100_000_000;

  private static final long POLL_NS = 20_000_000;

  private final Hello hello;
  private final InetSocketAddress client;
  private final Protection protection;
  private final Settings.Media media;
  private final Settings settings;
  private final UdpSocket socket;
  private final Pacing pacing;
  private final Runner runner;
  private final SecureRandom random = new SecureRandom();
  private final long id = random.nextLong();

  private final Map<Step, byte[]> rounds = new ConcurrentHashMap<>();

  private volatile Thread thread;
  private Sender sender;
  private boolean completed;
  private String sourceFailure;
  private volatile Message verdict;
  private volatile Probe newestProbe;
  private volatile long lastHeardNs = Clock.nowNs();
  private volatile long packetsAnnounced = Reply.NOT_ENDED;

  /** Tells the runner of a call before its stream starts, in case this process is killed. */
  record Started(String callId, String curve, String suite, String media) {}

  /** The content of server.json. */
  record Summary(
      String callId,
      String curve,
      String suite,
      String engine,
      String media,
      long packetsSent,
      long packetsPrecomputed,
      long packetsRefused,
      String lastRefusal,
      boolean completed,
      String sourceFailure,
      String failure,
      Health health) {}

  Call(
      Hello hello,
      InetSocketAddress client,
      Protection protection,
      Settings.Media media,
      Settings settings,
      UdpSocket socket,
      Pacing pacing,
      Runner runner) {
    this.hello = hello;
    this.client = client;
    this.protection = protection;
    this.media = media;
    this.settings = settings;
    this.socket = socket;
    this.pacing = pacing;
    this.runner = runner;
  }

  boolean isAnswerTo(Hello other) {
    return other.nonce() == hello.nonce();
  }

  /** A repeated hello gets the same answer, and no second key. */
  Optional<Message> answerAgain(Hello repeated) {
    return Optional.ofNullable(isAnswerTo(repeated) ? verdict : null);
  }

  /** A new round is for the call's own thread to answer. A repeated one means that was lost. */
  Optional<Message> answer(Round round, long arrivalNs) {
    if (round.nonce() != hello.nonce()) {
      return Optional.empty();
    }
    if (rounds.putIfAbsent(round.step(), round.content()) != null) {
      return Optional.ofNullable(verdict);
    }
    lastHeardNs = arrivalNs;
    LockSupport.unpark(thread);
    return Optional.empty();
  }

  @Override
  public void say(Round round) {
    announce(round);
  }

  @Override
  public byte[] hear(Step step) throws BadInputException {
    if (!await(() -> rounds.containsKey(step))) {
      throw new BadInputException("the client fell silent during the handshake");
    }
    return rounds.get(step);
  }

  Optional<Message> answer(Probe probe, long arrivalNs) {
    if (probe.callId() != id) {
      return Optional.empty();
    }
    // An old probe, whether overtaken or replayed, is no sign of life.
    if (newestProbe == null || probe.clientSendNs() - newestProbe.clientSendNs() > 0) {
      newestProbe = probe;
      lastHeardNs = arrivalNs;
    }
    return Optional.of(
        new Reply(
            id, probe.phase(), probe.clientSendNs(), arrivalNs, Clock.nowNs(), packetsAnnounced));
  }

  /** Returns the summary, if the call got as far as a stream. Its failures are its own. */
  Optional<Summary> run() throws IOException {
    thread = Thread.currentThread();
    KeyExchange.Answer answer;
    try {
      answer = ServerHandshake.answer(protection, hello, id, this, random);
    } catch (BadInputException | IOException | RuntimeException e) {
      announce(new Message.Refuse(hello.nonce(), Runner.describe(e)));
      return Optional.empty();
    }
    StreamDescription stream = StreamDescription.random(media.format(), random);
    announce(new Message.Accept(hello.nonce(), id, stream, answer.keyMaterial()));
    return await(() -> reached(Phase.PLAY))
        ? Optional.of(streamAndRecord(stream, answer.sealer()))
        : Optional.empty();
  }

  /** If it cannot be sent, the client asks again. */
  private void announce(Message message) {
    verdict = message;
    socket.trySend(Messages.encode(message, new CallKey(settings.callKey())), client);
  }

  private Summary streamAndRecord(StreamDescription stream, Sealer sealer) throws IOException {
    Started call =
        new Started(
            HexFormat.of().toHexDigits(id),
            protection.curveName(),
            protection.suiteName(),
            media.name());
    runner.tell("started", call);
    Path folder = settings.folder().resolve(call.callId());
    int warmupPackets = settings.warmup() ? protection.warmupPackets() : 0;
    Health before = Health.sample(warmupPackets);
    String failure = null;
    try (DiskThread disk = new DiskThread();
        MediaSource source = new MediaSource(media, protection, settings.mtu())) {
      Files.createDirectories(folder);
      sender = new Sender(stream, sealer, socket, client, pacing, disk, folder);
      before = Health.sample(warmupPackets); // again, to leave out the opening of files
      send(source);
      // Write the summary after BYE, so that disk I/O cannot delay the last packets.
      awaitBye();
    } catch (Exception e) {
      failure = Runner.describe(e);
      awaitBye();
    }
    Health health = sender == null ? before.sinceThen(0, 0) : sender.healthSince(before);
    Summary summary = summary(call, failure, health);
    try {
      Runner.writeJson(folder.resolve("server.json"), summary);
      return summary;
    } catch (IOException e) {
      return failure == null ? summary(call, Runner.describe(e), health) : summary;
    }
  }

  private void send(MediaSource source)
      throws IOException, InterruptedException, BadInputException {
    if (media.capture().isEmpty()) {
      completed = sendFile(source);
    } else {
      LiveSource live = new LiveSource(media, source.maxPayload());
      completed = live.feed(sender, settings.precompute(), this::clientIsThere);
      sourceFailure = live.failure().orElse(null);
    }
  }

  /** Tells the client that the stream has ended, whether whole or cut short. */
  private void awaitBye() {
    if (completed || clientIsThere()) {
      packetsAnnounced = sender == null ? 0 : sender.packetsSent();
    }
    await(() -> reached(Phase.BYE));
  }

  private Summary summary(Started call, String failure, Health health) {
    return new Summary(
        call.callId(),
        call.curve(),
        call.suite(),
        protection.engineName(),
        call.media(),
        sender == null ? 0 : sender.packetsSent(),
        sender == null ? 0 : sender.packetsPrecomputed(),
        sender == null ? 0 : sender.packetsRefused(),
        sender == null ? null : sender.lastRefusal(),
        completed && failure == null,
        sourceFailure,
        failure,
        health);
  }

  /** Returns whether the whole stream went. */
  private boolean sendFile(MediaSource source) throws IOException, BadInputException {
    List<MediaPacket> unit = source.next();
    long periodNs = media.format().nanosAt(media.format().tickOfUnit(1));
    long startNs = pacing.begin(Clock.nowNs() + LEAD_NS, periodNs);
    try {
      while (!unit.isEmpty() && clientIsThere()) {
        long dueNs = startNs + media.format().nanosAt(unit.get(0).tick());
        if (settings.precompute()) {
          sender.precompute(unit.size(), dueNs);
        }
        sender.send(unit, dueNs);
        unit = source.next();
      }
    } finally {
      pacing.end();
    }
    return unit.isEmpty();
  }

  /** Returns whether the client got that far. */
  private boolean await(BooleanSupplier there) {
    while (!there.getAsBoolean() && clientIsThere()) {
      LockSupport.parkNanos(POLL_NS);
    }
    return there.getAsBoolean();
  }

  private boolean reached(Phase phase) {
    Probe probe = newestProbe;
    return probe != null && probe.phase().compareTo(phase) >= 0;
  }

  private boolean clientIsThere() {
    return !runner.wantsStop()
        && !reached(Phase.BYE)
        && Clock.nowNs() - lastHeardNs < settings.patienceMs() * 1_000_000;
  }
}
