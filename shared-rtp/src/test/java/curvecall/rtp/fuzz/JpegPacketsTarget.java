package curvecall.rtp.fuzz;

import static curvecall.rtp.fuzz.Target.require;

import curvecall.crypto.BadInputException;
import curvecall.rtp.payload.MediaPacket;
import curvecall.rtp.payload.jpeg.JpegAssembler;
import curvecall.rtp.payload.jpeg.JpegFragment;
import curvecall.rtp.payload.jpeg.JpegFrame;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Each payload follows a byte for its sequence number, its tick and its marker. */
final class JpegPacketsTarget implements Target {
  private static final int PREFIX_BYTES = 3;

  @Override
  public List<byte[]> seeds() {
    List<ByteBuf> datagrams = new ArrayList<>();
    for (JpegFrame frame : JpegFileTarget.FRAMES) {
      int tick = datagrams.size();
      for (MediaPacket packet : JpegFragment.split(frame, tick, JpegFragment.MIN_PAYLOAD_BYTES)) {
        ByteBuf out = Unpooled.buffer().writeByte(datagrams.size()).writeByte(tick);
        datagrams.add(out.writeBoolean(packet.marker()).writeBytes(packet.payload()));
      }
    }
    return List.of(Datagrams.join(datagrams));
  }

  @Override
  public void parse(byte[] input) throws BadInputException {
    JpegAssembler assembler = new JpegAssembler(0, (frame, tick) -> write(frame));
    Set<Short> seen = new HashSet<>();
    for (ByteBuf in : Datagrams.split(input)) {
      if (in.readableBytes() >= PREFIX_BYTES && seen.add(in.getUnsignedByte(0))) {
        assembler.add(
            in.readUnsignedByte(),
            new MediaPacket(in.readUnsignedByte(), in.readBoolean(), ByteBufUtil.getBytes(in)));
      }
    }
    assembler.finish();
  }

  private static void write(JpegFrame frame) {
    require(frame.width() * frame.height() > 0 && frame.scan().length > 0, "a frame has pixels");
    require(frame.toJpeg().length > frame.scan().length, "a frame can be written");
  }
}
