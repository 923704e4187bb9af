package curvecall.rtp.payload.jpeg;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;

/**
 * A picture as RFC 2435 carries it: sequential, with standard Huffman tables, two quantisation
 * tables (luma, then chroma), and one scan, without its end marker.
 */
public record JpegFrame(
    boolean halvedVertically,
    int width,
    int height,
    int restartInterval,
    byte[] quantisation,
    byte[] scan) {
  /** The header has a byte for each side, in units of 8 pixels. */
  public static final int SIDE_UNIT = 8;

  public static final int MAX_SIDE = 255 * SIDE_UNIT;

  /** Half of what the 24-bit offset allows, so that a frame fits the measured processes' heaps. */
  static final int MAX_SCAN_BYTES = 1 << 23;

  static final int TABLE_BYTES = 64;

  static final int SOF0 = 0xc0;
  static final int SOF1 = 0xc1;
  static final int DHT = 0xc4;
  static final int SOI = 0xd8;
  static final int EOI = 0xd9;
  static final int SOS = 0xda;
  static final int DQT = 0xdb;
  static final int DRI = 0xdd;

  /** A complete JPEG file with the same pixels as the one that this frame came from. */
  public byte[] toJpeg() {
    ByteBuf out = Unpooled.buffer(scan.length + 1024).writeByte(0xff).writeByte(SOI);
    // JFIF 1.01 with square pixels: players probe for it.
    segment(out, 0xe0, 14)
        .writeBytes("JFIF\0".getBytes(US_ASCII))
        .writeMedium(0x010100)
        .writeInt(0x00010001)
        .writeShort(0);
    int tableBytes = quantisation.length / 2;
    boolean wide = tableBytes > TABLE_BYTES; // 16 bits, which baseline JPEG does not have
    for (int table = 0; table < 2; table++) {
      segment(out, DQT, 1 + tableBytes)
          .writeByte((wide ? 0x10 : 0) | table)
          .writeBytes(quantisation, table * tableBytes, tableBytes);
    }
    if (restartInterval != 0) {
      segment(out, DRI, 2).writeShort(restartInterval);
    }
    segment(out, wide ? SOF1 : SOF0, 15)
        .writeByte(8)
        .writeShort(height)
        .writeShort(width)
        .writeByte(3);
    // Each component: its number, its sampling factors, its quantisation table.
    out.writeMedium(halvedVertically ? 0x01_22_00 : 0x01_21_00)
        .writeMedium(0x02_11_01)
        .writeMedium(0x03_11_01);
    for (int id : HuffmanTables.IDS) {
      byte[] table = HuffmanTables.standard(id);
      segment(out, DHT, 1 + table.length).writeByte(id).writeBytes(table);
    }
    // Each component with its Huffman tables, then the whole spectrum in one pass.
    segment(out, SOS, 10)
        .writeByte(3)
        .writeShort(0x01_00)
        .writeShort(0x02_11)
        .writeShort(0x03_11)
        .writeMedium(0x00_3f_00);
    // Some senders include the end marker in the scan.
    if (out.writeBytes(scan).getUnsignedShort(out.writerIndex() - 2) != (0xff00 | EOI)) {
      out.writeByte(0xff).writeByte(EOI);
    }
    return ByteBufUtil.getBytes(out);
  }

  private static ByteBuf segment(ByteBuf out, int marker, int bodyLength) {
    return out.writeByte(0xff).writeByte(marker).writeShort(bodyLength + 2);
  }
}
