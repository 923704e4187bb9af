package curvecall.rtp.payload.jpeg;

import curvecall.crypto.BadInputException;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import javax.imageio.plugins.jpeg.JPEGQTable;

/**
 * The ways in which RFC 2435 gives a frame's tables. Each comes out as the tables for luma and for
 * chroma in zigzag order, both with 8 bits or both with 16.
 */
final class QuantisationTables {
  private static final int ENTRIES = JpegFrame.TABLE_BYTES;
  private static final int SIDE = 8;
  private static final int HIGHEST_QUALITY = 99;
  private static final List<Integer> ZIGZAG = zigzag();

  private QuantisationTables() {}

  /** Section 4.2: the JPEG standard's own tables, scaled. */
  static byte[] ofQuality(int q) throws BadInputException {
    if (q < 1 || q > HIGHEST_QUALITY) {
      throw new BadInputException("a JPEG payload with a reserved Q");
    }
    int percent = q < 50 ? 5000 / q : 200 - 2 * q;
    ByteBuffer out = ByteBuffer.allocate(2 * ENTRIES);
    for (JPEGQTable standard : List.of(JPEGQTable.K1Luminance, JPEGQTable.K2Chrominance)) {
      int[] entries = standard.getTable();
      for (int at : ZIGZAG) {
        out.put((byte) Math.max(1, Math.min((entries[at] * percent + 50) / 100, 255)));
      }
    }
    return out.array();
  }

  /** Section 3.1.8. Empty if an earlier frame had them. A lone table serves for both. */
  static byte[] read(ByteBuf in) {
    int precision = in.skipBytes(1).readUnsignedByte();
    ByteBuf tables = in.readSlice(in.readUnsignedShort());
    if (!tables.isReadable()) {
      return new byte[0];
    }
    int[] luma = entries(tables, (precision & 1) != 0);
    boolean chromaIsWide = (precision & 2) != 0;
    boolean hasChroma = tables.isReadable(chromaIsWide ? 2 * ENTRIES : ENTRIES);
    int[] chroma = hasChroma ? entries(tables, chromaIsWide) : luma;
    boolean wide = (precision & 3) != 0;
    ByteBuffer out = ByteBuffer.allocate(wide ? 4 * ENTRIES : 2 * ENTRIES);
    for (int[] table : List.of(luma, chroma)) {
      for (int entry : table) {
        if (wide) {
          out.put((byte) (entry >> Byte.SIZE));
        }
        out.put((byte) entry);
      }
    }
    return out.array();
  }

  private static int[] entries(ByteBuf in, boolean wide) {
    return IntStream.range(0, ENTRIES)
        .map(unused -> wide ? in.readUnsignedShort() : in.readUnsignedByte())
        .toArray();
  }

  /** Diagonal by diagonal, each the other way from the one before. */
  private static List<Integer> zigzag() {
    Comparator<Integer> byDiagonal = Comparator.comparingInt(at -> at / SIDE + at % SIDE);
    return IntStream.range(0, ENTRIES)
        .boxed()
        .sorted(byDiagonal.thenComparingInt(at -> (at / SIDE + at % SIDE) % 2 == 1 ? at : -at))
        .toList();
  }
}
