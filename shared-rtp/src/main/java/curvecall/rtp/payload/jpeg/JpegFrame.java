package curvecall.rtp.payload.jpeg;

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
  static final int DHT = 0xc4;
  static final int SOI = 0xd8;
  static final int EOI = 0xd9;
  static final int SOS = 0xda;
  static final int DQT = 0xdb;
  static final int DRI = 0xdd;
}
