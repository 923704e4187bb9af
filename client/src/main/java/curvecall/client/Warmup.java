package curvecall.client;

import curvecall.crypto.protection.Protection;
import curvecall.crypto.suite.Opener;
import curvecall.crypto.suite.Sealer;
import curvecall.io.Clock;
import curvecall.io.DiskThread;
import curvecall.io.Health;
import curvecall.io.Runner;
import curvecall.io.Scratch;
import curvecall.io.UdpSocket;
import curvecall.rtp.packet.RtpPacket;
import curvecall.rtp.packet.StreamDescription;
import curvecall.rtp.payload.Codec;
import curvecall.rtp.payload.MediaFormat;
import curvecall.rtp.payload.MediaPacket;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.security.SecureRandom;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** Runs the real receiver on packets that the process seals and sends to itself. */
final class Warmup {
  /** The client has yet to hear what the media is: a voice packet, and a full video one. */
  private static final int[] PAYLOAD_BYTES = {160, 1024};

  private static final MediaFormat FORMAT = new MediaFormat(Codec.PCMU, 8000, 1, 160, 1024);
  private static final int CRYPTOGRAMS = 16;
  private static final long OPEN_TIMEOUT_NS = 1_000_000_000;

  private Warmup() {}

  static void run(Protection protection, Runner runner) throws Exception {
    protection.warmUp();
    rehearse(Protection.none(), Health.PLUMBING_WARMUP_PACKETS, runner);
    for (Protection stage : protection.warmupStages()) {
      rehearse(stage, stage.warmupPackets(), runner);
    }
  }

  private static void rehearse(Protection protection, int packets, Runner runner) throws Exception {
    SecureRandom random = new SecureRandom();
    Protection.BothEnds keys = protection.bothEnds(random);
    StreamDescription stream = StreamDescription.random(FORMAT, random);
    // Sealing is not this process's job, so a few cryptograms go round under ever new headers.
    byte[] header = new byte[RtpPacket.HEADER_BYTES];
    List<byte[]> cryptograms =
        IntStream.range(0, CRYPTOGRAMS)
            .mapToObj(
                i ->
                    keys.sealer()
                        .seal(header, i, new byte[PAYLOAD_BYTES[i % PAYLOAD_BYTES.length]]))
            .toList();
    Sealer sealer = (ignored, seq, payload) -> cryptograms.get((int) (seq % CRYPTOGRAMS));
    Opener opener =
        (ignored, seq, payload) -> keys.opener().open(header, seq % CRYPTOGRAMS, payload);
    try (Scratch scratch = Scratch.create();
        DiskThread disk = new DiskThread();
        UdpSocket socket = UdpSocket.onLoopback()) {
      Inbox inbox = new Inbox(socket.address(), arrival -> {});
      socket.listen(inbox);
      Receiver receiver = new Receiver(stream, opener, inbox, disk, scratch.folder(), opened -> {});
      ByteBuf datagram = Unpooled.buffer();
      for (int i = 0; i < packets && !runner.wantsStop(); i++) {
        MediaPacket packet = new MediaPacket(0, false, new byte[0]);
        stream.seal(sealer, stream.firstSeq() + (long) i, packet).writeTo(datagram.clear());
        long opened = receiver.packetsOpened();
        socket.send(datagram, socket.address());
        // One at a time, as in a call, where the other threads fall asleep between packets.
        long deadlineNs = Clock.nowNs() + OPEN_TIMEOUT_NS;
        while (receiver.packetsOpened() == opened && Clock.nowNs() - deadlineNs < 0) {
          LockSupport.parkNanos(1);
        }
      }
      receiver.finish();
    }
  }
}
