package curvecall.rtp.payload.jpeg;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import curvecall.crypto.BadInputException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** Collects one picture's segments, and refuses what RFC 2435's fixed headers cannot express. */
final class JpegHeaders {
  private static final int APP14 = 0xee;
  private static final int COMMENT = 0xfe;

  private final Map<Integer, byte[]> quantisation = new HashMap<>();
  private final Map<Integer, byte[]> huffman = new HashMap<>();
  private final int[] tableOfComponent = new int[3];
  private int lumaSampling;
  private int width;
  private int height;
  private int restartInterval;

  void add(int marker, ByteBuf body) throws BadInputException {
    try {
      switch (marker) {
        case JpegFrame.DQT -> readQuantisation(body);
        case JpegFrame.DHT -> readHuffman(body);
        case JpegFrame.DRI -> restartInterval = body.readUnsignedShort();
        case JpegFrame.SOF0 -> readFrameHeader(body);
        case JpegFrame.SOS -> checkScanHeader(body);
        // Adobe's transform flag is 0 for RGB. The others are how FFmpeg marks limited range.
        case APP14 ->
            require(!startsWith(body, "Adobe") || body.getByte(11) != 0, "RGB components");
        case COMMENT -> require(!startsWith(body, "CS=ITU601"), "limited-range colour");
        default -> require((marker & 0xf0) != 0xc0, "progressive or other non-baseline coding");
      }
    } catch (IndexOutOfBoundsException e) {
      throw new BadInputException("damaged segments");
    }
  }

  JpegFrame frame(byte[] scan) throws BadInputException {
    byte[] luma = quantisation.get(tableOfComponent[0]);
    byte[] chroma = quantisation.get(tableOfComponent[1]);
    require(luma != null && chroma != null, "a missing quantisation table");
    require(
        Arrays.equals(chroma, quantisation.get(tableOfComponent[2])), "three quantisation tables");
    byte[] tables = ByteBuffer.allocate(2 * JpegFrame.TABLE_BYTES).put(luma).put(chroma).array();
    return new JpegFrame(lumaSampling == 0x22, width, height, restartInterval, tables, scan);
  }

  private void readQuantisation(ByteBuf body) throws BadInputException {
    while (body.isReadable()) {
      int id = body.readUnsignedByte();
      require(id < 0x10, "16-bit quantisation tables");
      quantisation.put(id, ByteBufUtil.getBytes(body.readSlice(JpegFrame.TABLE_BYTES)));
    }
  }

  private void readHuffman(ByteBuf body) {
    while (body.isReadable()) {
      int id = body.readUnsignedByte();
      int length = 16;
      for (int i = 0; i < 16; i++) {
        length += body.getUnsignedByte(body.readerIndex() + i);
      }
      huffman.put(id, ByteBufUtil.getBytes(body.readSlice(length)));
    }
  }

  private void readFrameHeader(ByteBuf body) throws BadInputException {
    require(body.readByte() == 8, "samples of more than 8 bits");
    height = body.readUnsignedShort();
    width = body.readUnsignedShort();
    require(body.readByte() == 3, "grey or four-component colour");
    require(body.getByte(body.readerIndex()) != 'R', "RGB components");
    int sampling = 0;
    for (int component = 0; component < 3; component++) {
      sampling = (sampling << 8) | body.skipBytes(1).readUnsignedByte();
      tableOfComponent[component] = body.readUnsignedByte();
    }
    require(
        sampling == 0x22_11_11 || sampling == 0x21_11_11,
        "sampling factors " + "%06x".formatted(sampling).replaceAll("(.)(.)", " $1x$2").strip());
    lumaSampling = sampling >> 16;
    require(isSide(width) && isSide(height), "a size of " + width + "x" + height);
  }

  private void checkScanHeader(ByteBuf body) throws BadInputException {
    require(width != 0, "no frame header");
    require(body.readByte() == 3, "not exactly one scan");
    for (int component = 0; component < 3; component++) {
      int selectors = body.skipBytes(1).readUnsignedByte();
      int expected = Math.min(component, 1);
      require(
          isStandard(selectors >> 4, expected)
              && isStandard(0x10 | (selectors & 15), 0x10 | expected),
          "non-standard Huffman tables");
    }
  }

  /** Webcams leave the tables out, which means the standard ones. */
  private boolean isStandard(int id, int expectedId) {
    return Arrays.equals(
        huffman.getOrDefault(id, HuffmanTables.standard(id)), HuffmanTables.standard(expectedId));
  }

  private static boolean isSide(int pixels) {
    return pixels > 0 && pixels <= JpegFrame.MAX_SIDE && pixels % JpegFrame.SIDE_UNIT == 0;
  }

  private static boolean startsWith(ByteBuf body, String text) {
    return body.toString(ISO_8859_1).startsWith(text);
  }

  private static void require(boolean carried, String obstacle) throws BadInputException {
    if (!carried) {
      throw new BadInputException(obstacle);
    }
  }
}
