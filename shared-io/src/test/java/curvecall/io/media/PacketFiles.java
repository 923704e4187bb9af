package curvecall.io.media;

import curvecall.rtp.payload.FrameType;
import curvecall.rtp.payload.MediaPacket;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Writes packet files as the runner does. */
public final class PacketFiles {
  private PacketFiles() {}

  public static byte[] encode(List<Burst> bursts) {
    long count = bursts.stream().mapToLong(burst -> burst.packets().size()).sum();
    ByteBuf records = Unpooled.buffer().writeLong(count);
    ByteBuf payloads = Unpooled.buffer();
    for (Burst burst : bursts) {
      for (MediaPacket packet : burst.packets()) {
        records.writeLong(burst.dueNs()).writeLong(packet.tick()).writeBoolean(packet.marker());
        records
            .writeLong(8 + 31 * count + payloads.writerIndex())
            .writeInt(packet.payload().length)
            .writeByte(packet.payloadType())
            .writeByte(List.of(FrameType.values()).indexOf(packet.frameType()));
        payloads.writeBytes(packet.payload());
      }
    }
    return ByteBufUtil.getBytes(records.writeBytes(payloads));
  }

  /** G.711 at 20 ms, with seeded random samples. */
  public static List<Burst> sound(int packets) {
    Random random = new Random(1);
    List<Burst> bursts = new ArrayList<>();
    for (long i = 0; i < packets; i++) {
      byte[] payload = new byte[160];
      random.nextBytes(payload);
      bursts.add(new Burst(List.of(new MediaPacket(160 * i, false, payload)), 20_000_000 * i));
    }
    return bursts;
  }
}
