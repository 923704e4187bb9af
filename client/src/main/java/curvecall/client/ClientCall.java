package curvecall.client;

import curvecall.crypto.BadInputException;
import curvecall.crypto.protection.Protection;
import curvecall.crypto.suite.Opener;
import curvecall.io.media.PcapWriter;
import curvecall.io.stream.CallThreads;
import curvecall.io.stream.Demultiplexer;
import curvecall.io.stream.Demultiplexer.Arrival;
import curvecall.io.stream.ReceiveStream;
import curvecall.io.stream.Slowdown;
import curvecall.io.system.Address;
import curvecall.io.system.Clock;
import curvecall.io.system.ControlPipe;
import curvecall.io.system.DiskWriter;
import curvecall.io.system.Event;
import curvecall.io.system.Failed;
import curvecall.io.system.Health;
import curvecall.io.system.Json;
import curvecall.io.system.UdpSocket;
import curvecall.rtp.handshake.CallKey;
import curvecall.rtp.handshake.Caller;
import curvecall.rtp.handshake.ClientHandshake;
import curvecall.rtp.handshake.Message;
import curvecall.rtp.handshake.Message.Accept;
import curvecall.rtp.handshake.Message.Reply;
import curvecall.rtp.handshake.Messages;
import curvecall.rtp.packet.StreamDescription;
import curvecall.rtp.packet.StreamOpener.Outcome;
import curvecall.rtp.payload.MediaFormat;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The client's side of one call: joins the protocol to the socket, the stream and the files. */
public final class ClientCall {
  private static final String PROBE_COLUMNS =
      "client_send_ns,server_receive_ns,server_send_ns,client_receive_ns";

  private final ClientOrder settings;
  private final CallTerms terms;
  private final Path folder;
  private final Protection protection;
  private final InetSocketAddress server;
  private final CallThreads threads;
  private final Clock clock;
  private final ControlPipe pipe;
  private final CallKey key;
  private final Slowdown slowdown;
  private final ClientHandshake handshake;
  private final UdpSocket socket;
  private final Demultiplexer input;
  private final DiskWriter disk;
  private final DiskWriter.Log probes;
  private final PcapWriter pcap;
  private volatile Accept accept;
  private volatile boolean held;
  private ReceiveStream receiver;
  private volatile Forwarder forwarder;
  private Health atStart;
  private String lastRefusal;

  /** The content of client.json. */
  record Summary(
      String callId,
      String curve,
      String suite,
      String engine,
      String unit,
      String media,
      StreamSummary stream,
      long packetsAnnounced,
      long packetsOpened,
      boolean completed,
      boolean endedEarly,
      double setupMs,
      String curveSeed,
      long strangers,
      long overflowed,
      Long framesWritten,
      Health health) {}

  /** Sent before the stream starts, so that the runner knows the call if this process is killed. */
  record CallStarted(String callId, StreamSummary stream) implements Event {}

  record StreamSummary(
      String codec,
      int payloadType,
      int clockRate,
      int channels,
      double ticksPerUnit,
      long ticks,
      long ssrc,
      int firstSeq,
      long firstTimestamp,
      MediaFormat.Replay replay) {
    static StreamSummary of(StreamDescription stream) {
      MediaFormat format = stream.format();
      return new StreamSummary(
          format.codec().toLowerCase(Locale.ROOT),
          format.payloadType(),
          format.clockRate(),
          format.channels(),
          format.ticksPerUnit(),
          format.ticks(),
          Integer.toUnsignedLong(stream.ssrc()),
          stream.firstSeq(),
          stream.firstTimestamp(),
          format.replay());
    }
  }

  /** The call closes the socket when it ends. */
  public ClientCall(
      ClientOrder settings,
      CallTerms terms,
      Path folder,
      InetSocketAddress server,
      UdpSocket socket,
      CallThreads threads,
      ControlPipe pipe)
      throws IOException {
    this.settings = settings;
    this.terms = terms;
    this.folder = folder;
    this.server = server;
    this.socket = socket;
    this.threads = threads;
    this.clock = threads.clock();
    this.pipe = pipe;
    protection = settings.protection();
    key = new CallKey(settings.callKey());
    slowdown = new Slowdown(settings.slowdown(), clock);
    SecureRandom random = new SecureRandom();
    handshake = slowdown.of(() -> new ClientHandshake(protection, terms.media(), random));
    disk = threads.newDiskWriter();
    probes = disk.openLog(folder.resolve("probes.csv"), PROBE_COLUMNS);
    pcap = settings.pcap() ? new PcapWriter(folder.resolve("wire.pcap"), clock.nowNs()) : null;
    input =
        new Demultiplexer(
            server,
            clock,
            arrival -> capture(arrival.datagram(), server, socket.address(), arrival.arrivalNs()));
  }

  public void run() throws IOException, BadInputException {
    socket.listen(input);
    Caller caller =
        new Caller(
            handshake.hello(),
            terms.patienceMs() * 1_000_000,
            terms.lingerMs() * 1_000_000,
            clock.nowNs());
    try {
      exchangeMessages(caller);
    } catch (Caller.Failed e) {
      if (lastRefusal != null) {
        throw new IOException("this host refuses to send to the server: " + lastRefusal, e);
      }
      throw e.helloUnanswered
          ? new Failed.NoAnswerException(e.getMessage())
          : new IOException(e.getMessage(), e);
    } finally {
      long overflowed = socket.overflowed() + input.overflowed();
      closeFiles();
      // Also when the call broke off, as its logs hold what was measured until then.
      if (atStart != null) {
        writeSummary(caller, overflowed);
      }
    }
  }

  /** The call will agree its keys, and then wait for {@link #play}. */
  void hold() {
    held = true;
  }

  /** Valid once the call has sent {@link CallStarted}. */
  void play(List<Address> forwardTo) {
    forwarder = forwardTo.isEmpty() ? null : new Forwarder(accept.stream(), forwardTo, clock, pipe);
    held = false;
  }

  private void forward(Outcome opened) {
    if (forwarder != null) {
      forwarder.add(opened);
    }
  }

  private String callId() {
    return HexFormat.of().toHexDigits(accept.callId());
  }

  private void writeSummary(Caller caller, long overflowed) throws IOException {
    Json.write(
        folder.resolve("client.json"),
        new Summary(
            callId(),
            protection.curveName(),
            protection.suiteName(),
            protection.engineName(),
            protection.suite().unit().label(),
            terms.media(),
            StreamSummary.of(accept.stream()),
            caller.packetsAnnounced(),
            receiver.packetsOpened(),
            caller.ended(),
            caller.ended() && receiver.endedEarly(caller.packetsAnnounced()),
            caller.setupNs() / 1e6,
            protection.ephemeral() ? HexFormat.of().formatHex(handshake.seed()) : null,
            input.strangers(),
            overflowed,
            receiver.framesWritten(),
            receiver.healthSince(atStart)));
  }

  private void exchangeMessages(Caller caller)
      throws IOException, BadInputException, Caller.Failed {
    while (!caller.ended()) {
      if (pipe.wantsStop()) {
        throw new IOException("stopped before the end of the call");
      }
      caller.hold(held);
      caller.onMedia(input.lastMediaNs());
      Optional<Message> outgoing = caller.poll(clock.nowNs());
      if (outgoing.isPresent()) {
        ByteBuf datagram = Messages.encode(outgoing.get(), key);
        capture(ByteBufUtil.getBytes(datagram), socket.address(), server, clock.nowNs());
        // The protocol survives a refused datagram like any loss.
        lastRefusal = socket.trySend(datagram, server);
      }
      Arrival arrival = input.pollControl(caller.nextSendNs());
      if (arrival != null) {
        receive(caller, arrival);
      }
    }
  }

  private void receive(Caller caller, Arrival arrival)
      throws IOException, BadInputException, Caller.Failed {
    Message message;
    try {
      message = Messages.decode(Unpooled.wrappedBuffer(arrival.datagram()), key);
    } catch (BadInputException e) {
      return;
    }
    if (message instanceof Message.Round round) {
      slowdown
          .of(() -> handshake.answer(round))
          .ifPresent(answer -> caller.sendRound(answer, clock.nowNs()));
    }
    if (!caller.onMessage(message, arrival.arrivalNs())) {
      return;
    }
    if (message instanceof Accept accepted) {
      accept = accepted;
      Opener opener = slowdown.of(() -> handshake.finish(accepted));
      if (settings.keylog()) {
        KeyLog.write(folder, protection, opener);
      }
      receiver =
          new ReceiveStream(
              accept.stream(),
              slowdown.opener(opener),
              protection.suite().unit(),
              input,
              threads,
              disk,
              folder,
              this::forward);
      atStart = Health.sample(settings.warmup() ? protection.warmupPackets() : 0);
      pipe.send(new CallStarted(callId(), StreamSummary.of(accept.stream())));
    } else if (message instanceof Reply reply) {
      probes.row(
          reply.clientSendNs(), reply.serverReceiveNs(), reply.serverSendNs(), arrival.arrivalNs());
    }
  }

  private void capture(byte[] datagram, InetSocketAddress from, InetSocketAddress to, long atNs) {
    if (pcap != null) {
      disk.submit(() -> pcap.add(datagram, from, to, atNs));
    }
  }

  private void closeFiles() throws IOException {
    socket.close();
    if (receiver != null) {
      receiver.finish();
    }
    if (forwarder != null) {
      forwarder.finish();
    }
    if (pcap != null) {
      disk.submit(pcap::close);
    }
    disk.close();
  }
}
