package curvecall.rtp.payload.jpeg;

import curvecall.crypto.BadInputException;
import curvecall.rtp.payload.MediaPacket;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;

/**
 * One RFC 2435 payload: a piece of a frame's scan at an offset. Our own tables always travel in the
 * first fragment (Q = 255), so none of our frames depends on an earlier one.
 */
public record JpegFragment(int offset, int q, JpegFrame piece) {
  private static final int MAIN_HEADER_BYTES = 8;
  private static final int RESTART_HEADER_BYTES = 4;
  private static final int TABLES_BYTES = 2 * JpegFrame.TABLE_BYTES;
  private static final int HAS_RESTARTS = 64;
  private static final int FIRST_IN_BAND_Q = 128;
  static final int FRESH_TABLES_Q = 255;

  /** Section 3.1.7: fragments are not cut at restart markers. */
  private static final int WHOLE_FRAME_RESTARTS = 0xffff;

  /** Room for every header and one byte of the scan. */
  public static final int MIN_PAYLOAD_BYTES =
      MAIN_HEADER_BYTES + RESTART_HEADER_BYTES + 4 + TABLES_BYTES + 1;

  public static List<MediaPacket> split(JpegFrame frame, long tick, int maxPayload) {
    List<MediaPacket> packets = new ArrayList<>();
    byte[] scan = frame.scan();
    boolean restarts = frame.restartInterval() != 0;
    for (int offset = 0; offset < scan.length; ) {
      ByteBuf out = Unpooled.buffer(maxPayload, maxPayload).writeByte(0).writeMedium(offset);
      out.writeByte((frame.halvedVertically() ? 1 : 0) | (restarts ? HAS_RESTARTS : 0))
          .writeByte(FRESH_TABLES_Q);
      out.writeByte(frame.width() / JpegFrame.SIDE_UNIT)
          .writeByte(frame.height() / JpegFrame.SIDE_UNIT);
      if (restarts) {
        out.writeShort(frame.restartInterval()).writeShort(WHOLE_FRAME_RESTARTS);
      }
      if (offset == 0) {
        out.writeShort(0).writeShort(TABLES_BYTES).writeBytes(frame.quantisation());
      }
      int length = Math.min(out.writableBytes(), scan.length - offset);
      out.writeBytes(scan, offset, length);
      offset += length;
      packets.add(new MediaPacket(tick, offset == scan.length, ByteBufUtil.getBytes(out)));
    }
    return packets;
  }

  static JpegFragment parse(byte[] payload) throws BadInputException {
    try {
      ByteBuf in = Unpooled.wrappedBuffer(payload).skipBytes(1);
      int offset = in.readUnsignedMedium();
      int type = in.readUnsignedByte();
      int q = in.readUnsignedByte();
      if ((type & ~HAS_RESTARTS) > 1) {
        throw new BadInputException("an unknown JPEG type");
      }
      int width = in.readUnsignedByte() * JpegFrame.SIDE_UNIT;
      int height = in.readUnsignedByte() * JpegFrame.SIDE_UNIT;
      int restartInterval = (type & HAS_RESTARTS) == 0 ? 0 : in.readInt() >>> 16;
      byte[] tables = null;
      if (offset == 0) {
        tables =
            q < FIRST_IN_BAND_Q ? QuantisationTables.ofQuality(q) : QuantisationTables.read(in);
      }
      if (width == 0 || height == 0 || !in.isReadable()) {
        throw new BadInputException("a JPEG payload with no pixels");
      }
      return new JpegFragment(
          offset,
          q,
          new JpegFrame(
              (type & 1) == 1, width, height, restartInterval, tables, ByteBufUtil.getBytes(in)));
    } catch (IndexOutOfBoundsException e) {
      throw new BadInputException("a JPEG payload that is cut short");
    }
  }
}
