package curvecall.rtp.fuzz;

import static curvecall.rtp.fuzz.Target.require;

import curvecall.crypto.BadInputException;
import curvecall.rtp.payload.MediaPacket;
import curvecall.rtp.payload.jpeg.JpegFragment;
import curvecall.rtp.payload.jpeg.JpegFrame;
import curvecall.rtp.payload.jpeg.JpegReader;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

/** The payloads of a frame that the reader takes must say all of it, unchanged. */
final class JpegFileTarget implements Target {
  private static final String TABLES =
      "ffdb008400" + "01".repeat(64) + "01" + "02".repeat(64); // for luma, and for chroma
  private static final String SCAN_HEADER = "ffda000c03010002110311003f00";

  /** 16 by 16 in 4:2:0 with a stuffed byte, and 2040 by 8 in 4:2:2 with restarts. */
  @Override
  public List<byte[]> seeds() {
    return List.of(
        file("ffc00011080010001003012200021101031101", "01ff0002"),
        file("ffdd00040001ffc0001108000807f803012100021101031101", "00".repeat(200)));
  }

  private static byte[] file(String headers, String scan) {
    return HexFormat.of().parseHex("ffd8" + TABLES + headers + SCAN_HEADER + scan + "ffd9");
  }

  @Override
  public void parse(byte[] input) throws BadInputException, IOException {
    JpegReader reader = new JpegReader(new ByteArrayInputStream(input));
    for (JpegFrame frame = reader.next(); frame != null; frame = reader.next()) {
      ByteBuf scan = Unpooled.buffer();
      for (MediaPacket packet : JpegFragment.split(frame, 0, JpegFragment.MIN_PAYLOAD_BYTES)) {
        ByteBuf payload = Unpooled.wrappedBuffer(packet.payload());
        checkHeaders(payload, frame, scan.readableBytes());
        scan.writeBytes(payload);
        boolean isLast = scan.readableBytes() == frame.scan().length;
        require(packet.marker() == isLast, "only the last payload is marked");
      }
      require(Arrays.equals(frame.scan(), ByteBufUtil.getBytes(scan)), "the scan is unchanged");
    }
  }

  private static void checkHeaders(ByteBuf payload, JpegFrame frame, int offset) {
    require(payload.readInt() == offset, "a piece follows the one before");
    int type = payload.readUnsignedByte();
    require((type % 2 == 1) == frame.halvedVertically(), "the sampling is unchanged");
    int width = JpegFrame.SIDE_UNIT * payload.skipBytes(1).readUnsignedByte();
    int height = JpegFrame.SIDE_UNIT * payload.readUnsignedByte();
    require(width == frame.width() && height == frame.height(), "the size is unchanged");
    int restartInterval = type < 64 ? 0 : payload.readInt() >>> 16;
    require(restartInterval == frame.restartInterval(), "the restarts are unchanged");
    if (offset == 0) {
      byte[] tables = ByteBufUtil.getBytes(payload.readSlice(payload.readInt()));
      require(Arrays.equals(tables, frame.quantisation()), "the tables are unchanged");
    }
  }
}
