package curvecall.io.stream;

import curvecall.crypto.protection.Protection;
import curvecall.crypto.suite.Sealer;
import curvecall.io.media.Burst;
import curvecall.io.media.PacketFile;
import curvecall.io.system.Clock;
import curvecall.io.system.ControlPipe;
import curvecall.io.system.DiskWriter;
import curvecall.io.system.NettySocket;
import curvecall.io.system.UdpSocket;
import curvecall.rtp.packet.StreamDescription;
import curvecall.rtp.payload.MediaFormat;
import curvecall.rtp.payload.MediaPacket;
import java.io.IOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/** Runs the real sender on the real media, with throw-away keys, into an unread socket. */
public record SendWarmup(
    String media, MediaFormat format, Path packets, int maxPayload, boolean precompute) {
  /** Long enough that the clock's spin loop runs too. */
  private static final long LEAD_NS = 5_000;

  private static final long IDLE_NS = 300_000;

  /** Sealing whole frames of any size as often as packets would take minutes. */
  private static final int MOST_PACKETS_OF_A_SEALED_FRAME = 3;

  public void run(Protection protection, int count, ControlPipe pipe) throws IOException {
    CallThreads threads = new CallThreads(Clock.SYSTEM);
    SecureRandom random = new SecureRandom();
    try (TempFolder temp = TempFolder.create();
        UdpSocket socket = NettySocket.onLoopback();
        DiskWriter disk = threads.newDiskWriter()) {
      StreamDescription stream = StreamDescription.random(format, random);
      Sealer sealer = protection.bothEnds(random).sealer();
      SendStream sender =
          new SendStream(stream, sealer, precompute, socket, socket.address(), threads);
      boolean frames = protection.sealsFrames();
      if (frames) {
        sender.sealFrames(maxPayload);
      }
      int mostPackets = frames ? MOST_PACKETS_OF_A_SEALED_FRAME : Integer.MAX_VALUE;
      sender.openLog(disk, temp.folder());
      BooleanSupplier more = () -> sender.sealings() < count && !pipe.wantsStop();
      while (more.getAsBoolean()) {
        try (PacketFile file = new PacketFile(media, packets)) {
          sender.sendFrom(0, () -> dueAtOnce(file.next(), mostPackets), more);
        }
      }
    }
  }

  private Burst dueAtOnce(Burst burst, int mostPackets) {
    if (burst == null) {
      return null;
    }
    List<MediaPacket> all = burst.packets();
    long dueNs = Clock.SYSTEM.nowNs() + (precompute ? IDLE_NS : LEAD_NS);
    return new Burst(
        all.size() > mostPackets ? new ArrayList<>(all.subList(0, mostPackets)) : all, dueNs);
  }
}
