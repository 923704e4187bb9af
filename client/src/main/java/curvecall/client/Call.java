package curvecall.client;

import curvecall.crypto.BadInputException;
import curvecall.crypto.protection.Protection;
import curvecall.crypto.suite.Opener;
import curvecall.io.Clock;
import curvecall.io.DiskThread;
import curvecall.io.Health;
import curvecall.io.Runner;
import curvecall.io.UdpSocket;
import curvecall.rtp.handshake.CallKey;
import curvecall.rtp.handshake.Caller;
import curvecall.rtp.handshake.ClientHandshake;
import curvecall.rtp.handshake.Message;
import curvecall.rtp.handshake.Message.Accept;
import curvecall.rtp.handshake.Message.Reply;
import curvecall.rtp.handshake.Messages;
import curvecall.rtp.packet.StreamDescription;
import curvecall.rtp.payload.MediaFormat;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Optional;

/** Joins the protocol to the socket, the receiver and the files, for one call. */
final class Call {
  private static final String PROBE_COLUMNS =
      "client_send_ns,server_receive_ns,server_send_ns,client_receive_ns";

  private final Settings settings;
  private final Path folder;
  private final Protection protection;
  private final InetSocketAddress server;
  private final Runner runner;
  private final CallKey key;
  private final ClientHandshake handshake;
  private final UdpSocket socket;
  private final Inbox inbox;
  private final DiskThread disk = new DiskThread();
  private final DiskThread.Log probes;
  private final PcapFile pcap;
  private Accept accept;
  private Receiver receiver;
  private Forwarder forwarder;
  private Health atStart;
  private String lastRefusal;

  /** The content of client.json. */
  record Summary(
      String callId,
      String curve,
      String suite,
      String engine,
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

  /** Tells the runner of a call before its stream starts, in case this process is killed. */
  record Started(String callId, StreamSummary stream) {}

  record StreamSummary(
      String codec,
      int payloadType,
      int clockRate,
      int channels,
      double ticksPerUnit,
      long ticks,
      long ssrc,
      int firstSeq,
      long firstTimestamp) {
    static StreamSummary of(StreamDescription stream) {
      MediaFormat format = stream.format();
      return new StreamSummary(
          format.codec().label(),
          format.payloadType(),
          format.clockRate(),
          format.channels(),
          format.ticksPerUnit(),
          format.ticks(),
          Integer.toUnsignedLong(stream.ssrc()),
          stream.firstSeq(),
          stream.firstTimestamp());
    }
  }

  Call(
      Settings settings,
      Path folder,
      Protection protection,
      InetSocketAddress server,
      Runner runner)
      throws IOException {
    this.settings = settings;
    this.folder = folder;
    this.protection = protection;
    this.server = server;
    this.runner = runner;
    key = new CallKey(settings.callKey());
    handshake = new ClientHandshake(protection, settings.media(), new SecureRandom());
    probes = disk.openLog(folder.resolve("probes.csv"), PROBE_COLUMNS);
    pcap = settings.pcap() ? new PcapFile(folder.resolve("wire.pcap")) : null;
    socket = UdpSocket.facing(server);
    inbox =
        new Inbox(
            server,
            arrival -> capture(arrival.datagram(), server, socket.address(), arrival.arrivalNs()));
  }

  void run() throws IOException, InterruptedException, BadInputException, Caller.Failed {
    socket.listen(inbox);
    Caller caller =
        new Caller(
            handshake.hello(),
            settings.patienceMs() * 1_000_000,
            settings.lingerMs() * 1_000_000,
            Clock.nowNs());
    try {
      converse(caller);
    } catch (Caller.Failed e) {
      if (lastRefusal != null) {
        throw new IOException("this host refuses to send to the server: " + lastRefusal, e);
      }
      throw e;
    } finally {
      long overflowed = socket.overflowed() + inbox.overflowed();
      closeFiles();
      // Also when the call broke off, as its logs hold what was measured until then.
      if (atStart != null) {
        writeSummary(caller, overflowed);
      }
    }
  }

  private String callId() {
    return HexFormat.of().toHexDigits(accept.callId());
  }

  private void writeSummary(Caller caller, long overflowed) throws IOException {
    Runner.writeJson(
        folder.resolve("client.json"),
        new Summary(
            callId(),
            protection.curveName(),
            protection.suiteName(),
            protection.engineName(),
            settings.media(),
            StreamSummary.of(accept.stream()),
            caller.packetsAnnounced(),
            receiver.packetsOpened(),
            caller.ended(),
            caller.ended() && receiver.endedEarly(caller.packetsAnnounced()),
            caller.setupNs() / 1e6,
            protection.ephemeral() ? HexFormat.of().formatHex(handshake.seed()) : null,
            inbox.strangers(),
            overflowed,
            receiver.framesWritten(),
            receiver.healthSince(atStart)));
  }

  private void converse(Caller caller)
      throws IOException, InterruptedException, BadInputException, Caller.Failed {
    while (!caller.ended()) {
      if (runner.wantsStop()) {
        throw new IOException("stopped before the end of the call");
      }
      caller.hold(forwarder != null && !forwarder.ready());
      caller.onMedia(inbox.lastMediaNs());
      Optional<Message> outgoing = caller.poll(Clock.nowNs());
      if (outgoing.isPresent()) {
        ByteBuf datagram = Messages.encode(outgoing.get(), key);
        capture(ByteBufUtil.getBytes(datagram), socket.address(), server, Clock.nowNs());
        // The protocol survives a refused datagram like any loss.
        lastRefusal = socket.trySend(datagram, server);
      }
      Arrival arrival = inbox.pollControl(caller.nextSendNs());
      if (arrival != null) {
        hear(caller, arrival);
      }
    }
  }

  private void hear(Caller caller, Arrival arrival)
      throws IOException, BadInputException, Caller.Failed {
    Message message;
    try {
      message = Messages.decode(Unpooled.wrappedBuffer(arrival.datagram()), key);
    } catch (BadInputException e) {
      return;
    }
    if (message instanceof Message.Round round) {
      handshake.answer(round).ifPresent(answer -> caller.say(answer, Clock.nowNs()));
    }
    if (!caller.onMessage(message, arrival.arrivalNs())) {
      return;
    }
    if (message instanceof Accept accepted) {
      accept = accepted;
      Opener opener = handshake.finish(accept);
      if (settings.keylog()) {
        KeyLog.write(folder, protection, opener);
      }
      runner.tell("started", new Started(callId(), StreamSummary.of(accept.stream())));
      forwarder = settings.forward() ? new Forwarder(accept.stream(), runner) : null;
      receiver =
          new Receiver(
              accept.stream(),
              opener,
              inbox,
              disk,
              folder,
              forwarder == null ? opened -> {} : forwarder::add);
      atStart = Health.sample(settings.warmup() ? protection.warmupPackets() : 0);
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

  private void closeFiles() throws IOException, InterruptedException {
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
