package curvecall.io.stream;

import curvecall.crypto.BadInputException;
import curvecall.crypto.group.Batch;
import curvecall.crypto.protection.Protection;
import curvecall.crypto.suite.Opener;
import curvecall.crypto.suite.Sealer;
import curvecall.io.system.Clock;
import curvecall.io.system.ControlPipe;
import curvecall.io.system.DiskWriter;
import curvecall.io.system.Health;
import curvecall.io.system.NettySocket;
import curvecall.io.system.UdpSocket;
import curvecall.rtp.packet.FrameSealer;
import curvecall.rtp.packet.RtpPacket;
import curvecall.rtp.packet.StreamDescription;
import curvecall.rtp.payload.MediaFormat;
import curvecall.rtp.payload.MediaPacket;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Runs the real receiver on packets that the process seals and sends to itself. */
public final class ReceiveWarmup {
  /** The sizes of a voice packet and a full video one, as the media is not yet known. */
  private static final int[] PAYLOAD_BYTES = {160, 1024};

  private static final MediaFormat FORMAT = new MediaFormat("PCMU", 8000, 1, 160, 1024);
  private static final int PIECE_BYTES = 500;
  private static final int CRYPTOGRAMS = 16;
  private static final int BURST_EVERY = 100;
  private static final int BURST_PACKETS = 20;
  private static final long OPEN_TIMEOUT_NS = 1_000_000_000;

  private ReceiveWarmup() {}

  /** Opens each cryptogram under the header and number that it was sealed with. */
  private record Reusing(Opener real, byte[] header) implements Opener {
    @Override
    public byte[] open(byte[] wireHeader, long seq, byte[] cryptogram) throws BadInputException {
      return real.open(header, cryptogramFor(wireHeader, seq), cryptogram);
    }

    @Override
    public Opener joining(Batch batch, byte[] cryptogram) {
      Opener joined = real.joining(batch, cryptogram);
      return joined == null ? null : new Reusing(joined, header);
    }
  }

  /** A framed plain text must not stand in for an unframed one. */
  private static long cryptogramFor(byte[] wireHeader, long seq) {
    return seq % CRYPTOGRAMS + (wireHeader.length > RtpPacket.HEADER_BYTES ? CRYPTOGRAMS : 0);
  }

  public static void run(Protection protection, ControlPipe pipe) throws Exception {
    protection.warmUp();
    receive(Protection.none(), Health.IO_WARMUP_PACKETS, pipe);
    for (Protection stage : protection.warmupStages()) {
      receive(stage, stage.warmupPackets(), pipe);
    }
  }

  private static void receive(Protection protection, int packets, ControlPipe pipe)
      throws Exception {
    Clock clock = Clock.SYSTEM;
    SecureRandom random = new SecureRandom();
    Protection.BothEnds keys = protection.endToEnd().bothEnds(random);
    Protection.BothEnds hop =
        protection.isStacked() ? protection.hopByHop().bothEnds(random) : null;
    StreamDescription stream = StreamDescription.random(FORMAT, random);
    // Sealing needs no warm-up here, so a few cryptograms are reused under new headers.
    byte[] header = new byte[RtpPacket.HEADER_BYTES];
    Map<Long, byte[]> cryptograms = new HashMap<>();
    Sealer sealer =
        (wireHeader, seq, plain) ->
            cryptograms.computeIfAbsent(
                cryptogramFor(wireHeader, seq),
                number -> keys.sealer().seal(header, number, plain));
    FrameSealer frames =
        protection.sealsFrames() ? new FrameSealer(stream, PIECE_BYTES, PAYLOAD_BYTES[0]) : null;
    Opener opener = new Reusing(keys.opener(), header);
    CallThreads threads = new CallThreads(clock);
    Thread sender = Thread.currentThread();
    try (TempFolder temp = TempFolder.create();
        DiskWriter disk = threads.newDiskWriter();
        UdpSocket socket = NettySocket.onLoopback()) {
      Inboxes inboxes = new Inboxes(clock);
      socket.listen(new Demultiplexer(socket.address(), clock, inboxes, arrival -> {}));
      ReceiveStream receiver =
          new ReceiveStream(
              stream,
              new ReceiveStream.Stages(
                  opener, protection.suite().unit(), hop == null ? null : hop.opener(), null),
              inboxes.open(stream.ssrc()),
              threads,
              disk,
              temp.folder(),
              opened -> clock.unpark(sender));
      ByteBuf datagram = Unpooled.buffer();
      long sent = 0;
      for (int i = 0; i < packets && !pipe.wantsStop(); i++) {
        long seq = stream.firstSeq() + sent;
        // Voice comes first, as all that follows a frame of several pieces is framed too.
        boolean voiceOnly = frames != null && i < packets / 2;
        byte[] payload =
            new byte[PAYLOAD_BYTES[voiceOnly ? 0 : (int) (seq % PAYLOAD_BYTES.length)]];
        MediaPacket packet = new MediaPacket(0, false, payload);
        for (RtpPacket wire :
            frames == null
                ? List.of(stream.seal(sealer, seq, packet))
                : frames.seal(sealer, seq, List.of(packet))) {
          long own = stream.firstSeq() + sent;
          (hop == null ? wire : wire.sealedAgain(hop.sealer(), own)).writeTo(datagram.clear());
          socket.send(datagram, socket.address());
          sent++;
        }
        // Mostly one at a time, as in a voice call, whose threads fall asleep between packets.
        boolean inBurst = i % BURST_EVERY < BURST_PACKETS && i < packets - 1;
        long deadlineNs = clock.nowNs() + OPEN_TIMEOUT_NS;
        while (!inBurst && receiver.packetsOpened() < sent && clock.nowNs() - deadlineNs < 0) {
          clock.park(OPEN_TIMEOUT_NS);
        }
      }
      socket.close();
      receiver.finish();
    }
  }
}
