package curvecall.rtp.payload.jpeg;

import curvecall.rtp.payload.MediaPacket;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;

/**
 * Cuts a frame into RFC 2435 payloads. Its tables always travel in the first one (Q = 255), so none
 * of our frames depends on an earlier one.
 */
public final class JpegFragment {
  private static final int MAIN_HEADER_BYTES = 8;
  private static final int RESTART_HEADER_BYTES = 4;
  private static final int TABLES_BYTES = 2 * JpegFrame.TABLE_BYTES;
  private static final int HAS_RESTARTS = 64;
  private static final int FRESH_TABLES_Q = 255;

  /** Section 3.1.7: fragments are not cut at restart markers. */
  private static final int WHOLE_FRAME_RESTARTS = 0xffff;

  /** Room for every header and one byte of the scan. */
  public static final int MIN_PAYLOAD_BYTES =
      MAIN_HEADER_BYTES + RESTART_HEADER_BYTES + 4 + TABLES_BYTES + 1;

  private JpegFragment() {}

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
}
