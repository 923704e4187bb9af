package curvecall.server;

import curvecall.crypto.BadInputException;
import curvecall.crypto.protection.Protection;
import curvecall.crypto.suite.InBandHandshake;
import curvecall.crypto.suite.Opener;
import curvecall.crypto.suite.Sealer;
import curvecall.io.call.Traffic;
import curvecall.io.stream.CallThreads;
import curvecall.io.stream.SendStream;
import curvecall.io.stream.Slowdown;
import curvecall.io.system.Clock;
import curvecall.io.system.ControlPipe;
import curvecall.io.system.DiskWriter;
import curvecall.io.system.Failed;
import curvecall.io.system.UdpSocket;
import curvecall.rtp.handshake.CallKind;
import curvecall.rtp.handshake.CallKind.Flow;
import curvecall.rtp.handshake.Message.Hello;
import curvecall.rtp.handshake.Message.KeyReport;
import curvecall.rtp.handshake.Message.Phase;
import curvecall.rtp.handshake.Message.Refuse;
import curvecall.rtp.handshake.Message.Topic;
import curvecall.rtp.handshake.ServerHandshake;
import curvecall.rtp.packet.Route;
import curvecall.rtp.packet.StreamDescription;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.util.Optional;

/** The server's side of one call. Its own thread agrees keys, and then waits while media flows. */
final class ServerCall {
  /** The client's patience is about twice ours, and it should be the one to give up on DTLS. */
  private static final int PATIENCES_FOR_DTLS = 3;

  final ClientConnection client;

  private final Context context;
  private final Clock clock;
  private final CallKind kind;
  private final ServerOrder.Offer offer;
  private final Conference conference; // null in a call between two ends
  private final Slowdown slowdown;
  private final SecureRandom random = new SecureRandom();

  /** What all the calls of a server share. */
  record Context(ServerOrder settings, UdpSocket socket, CallThreads threads, ControlPipe pipe) {
    long patienceNs() {
      return settings.patienceMs() * 1_000_000;
    }

    int warmupPackets(Protection protection) {
      return settings.warmup() ? protection.warmupPackets() : 0;
    }
  }

  /** Each is null where the server needs none. */
  record Keys(Sealer toClient, Opener fromClient) {}

  ServerCall(
      Context context,
      Hello hello,
      InetSocketAddress address,
      ServerOrder.Offer offer,
      Conference conference) {
    this.context = context;
    this.offer = offer;
    this.conference = conference;
    clock = context.threads().clock();
    kind = hello.kind();
    slowdown = new Slowdown(context.settings().slowdown(), clock);
    client = new ClientConnection(context, hello, address, offer, random.nextLong());
  }

  /** Empty unless the server sent a stream of its own. A failed call does not fail the server. */
  Optional<CallRecorder.CallEnded> run() throws IOException {
    StreamDescription stream =
        conference == null ? StreamDescription.random(offer.format(), random) : conference.stream;
    Keys keys = agreeKeysOrRefuse(stream);
    if (conference != null) {
      conference.attend(client, keys);
    } else if (keys != null && kind.setupOnly()) {
      client.await(() -> client.reached(Phase.BYE));
    } else if (keys != null && client.await(() -> client.reached(Phase.PLAY))) {
      return Optional.of(play(stream, keys));
    }
    return Optional.empty();
  }

  /** Handshakes alone are over at their BYE, though their thread notices a little later. */
  boolean holdsAPlace() {
    return !(kind.setupOnly() && client.reached(Phase.BYE));
  }

  /** Null if that failed. */
  private Keys agreeKeysOrRefuse(StreamDescription stream) throws IOException {
    try {
      Keys keys = agreeKeys(stream);
      if (kind.usesNotices(offer.protection())) {
        long keysNs = clock.nowNs();
        client.awaitKeyNotice(Topic.KEYED);
        Traffic sent = client.keyTraffic;
        client.post(Topic.KEYED, new KeyReport(keysNs, sent.datagrams(), sent.bytes()).encode());
      }
      return new Keys(
          keys.toClient() == null ? null : slowdown.sealer(keys.toClient()),
          keys.fromClient() == null ? null : slowdown.opener(keys.fromClient()));
    } catch (Failed.NoAnswerException e) {
      return null; // a refusal would pass the link's fault off as ours
    } catch (BadInputException | IOException | RuntimeException e) {
      client.answer(new Refuse(client.hello.nonce(), Failed.of(e).message()));
      return null;
    } finally {
      if (client.dtls != null) {
        client.dtls.close();
      }
    }
  }

  private Keys agreeKeys(StreamDescription stream) throws BadInputException, IOException {
    Protection protection = offer.protection();
    var handshake = new ServerHandshake(protection, client.hello, client.callId, stream, random);
    client.answer(slowdown.of(handshake::answerHello));
    if (client.dtls != null) {
      return runDtls(protection.suite().inBandHandshake());
    }
    while (handshake.awaited() != null) {
      var unused = slowdown.of(handshake::deriveEarly);
      byte[] content = client.awaitRound(handshake.awaited());
      client.answer(slowdown.of(() -> handshake.answerRound(content)));
    }
    if (kind.flow() == Flow.ONE_WAY || !kind.keysWithServer(protection)) {
      return new Keys(handshake.sealer(), null);
    }
    client.post(Topic.OFFER, slowdown.of(handshake::offerUplink));
    byte[] answered = client.awaitKeyNotice(Topic.ANSWER);
    return new Keys(handshake.sealer(), slowdown.of(() -> handshake.acceptUplink(answered)));
  }

  private Keys runDtls(InBandHandshake inBand) throws IOException {
    byte[] fingerprint = client.hello.keyMaterial();
    int retryMs = client.hello.retryMs();
    long limitNs = PATIENCES_FOR_DTLS * context.patienceNs();
    long deadlineNs = clock.nowNs() + limitNs;
    InBandHandshake.Session session =
        client.dtls.run(
            transport ->
                slowdown.between(transport, slowed -> inBand.accept(fingerprint, retryMs, slowed)),
            limitNs);
    // A client that lacks our last flight sends no probes, and may wait seconds to ask again.
    client.allowSilenceUntil(deadlineNs);
    return new Keys(session.sealer(), session.opener());
  }

  private CallRecorder.CallEnded play(StreamDescription stream, Keys keys) throws IOException {
    boolean precompute = context.settings().precompute();
    CallThreads threads = context.threads().forCallsOf(offer);
    SendStream sender =
        new SendStream(
            stream, keys.toClient(), precompute, context.socket(), client.address, threads);
    if (offer.protection().sealsFrames()) {
      sender.sealFrames(offer.protection(), offer.maxPayload());
    }
    CallRecorder recorder = new CallRecorder(client.callId, offer, context, sender);
    context.pipe().send(recorder.started());
    try (DiskWriter disk = threads.newDiskWriter()) {
      try {
        if (kind.flow() == Flow.TWO_WAY) {
          StreamDescription uplink = Route.UPLINK.stream(stream);
          client.passMediaTo(recorder.receive(uplink, keys.fromClient(), threads, disk)::add);
          client.post(Topic.START, new byte[0]);
        }
        client.expectMedia(offer.format());
        recorder.play(clock, disk, client::wantsMedia);
      } catch (IOException | RuntimeException e) {
        recorder.fail(e);
      }
      // Close the logs and write the summary after BYE, so that they cannot delay the last packets.
      announceEnd(sender, recorder);
      client.passMediaTo(null);
      recorder.stopReceiving();
    } catch (IOException | RuntimeException e) {
      recorder.fail(e);
    }
    return recorder.finish();
  }

  /** Tells the client that the media has ended, whether whole or cut short, and waits for BYE. */
  private void announceEnd(SendStream sender, CallRecorder recorder) {
    if (kind.flow() == Flow.TWO_WAY && recorder.completed()) {
      client.await(client::hasSentItsLastPacket);
    }
    if (recorder.completed() || client.isThere()) {
      client.announceEnd(sender.counts().packetsSent());
    }
    client.await(() -> client.reached(Phase.BYE));
  }
}
