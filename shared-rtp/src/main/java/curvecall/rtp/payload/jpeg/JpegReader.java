package curvecall.rtp.payload.jpeg;

import curvecall.crypto.BadInputException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;

/**
 * Reads concatenated JPEG files as frames that RFC 2435 can carry, and says why when it cannot. It
 * walks the segments, because a thumbnail holds start and end markers of its own.
 */
public final class JpegReader implements Closeable {
  private final InputStream in;
  // Our own buffer: the scan is searched byte by byte, and BufferedInputStream locks for each.
  private final byte[] buffer = new byte[1 << 16];
  private int position;
  private int limit;

  public JpegReader(InputStream in) {
    this.in = in;
  }

  /** The next frame, or null at the end. Bytes between frames, such as padding, are skipped. */
  public JpegFrame next() throws IOException, BadInputException {
    for (int previous = 0, current = 0; previous != 0xff || current != JpegFrame.SOI; ) {
      if (!fill()) {
        return null;
      }
      previous = current;
      current = readByte();
    }
    JpegHeaders headers = new JpegHeaders();
    int marker;
    do {
      marker = readMarker();
      byte[] body = new byte[Math.max(((readByte() << 8) | readByte()) - 2, 0)];
      for (int i = 0; i < body.length; i++) {
        body[i] = (byte) readByte();
      }
      headers.add(marker, Unpooled.wrappedBuffer(body));
    } while (marker != JpegFrame.SOS);
    return headers.frame(readScan());
  }

  private int readMarker() throws IOException, BadInputException {
    if (readByte() != 0xff) {
      throw new BadInputException("damaged segments");
    }
    return readAfterFill();
  }

  /** Any number of 0xff bytes may come before a marker's code. */
  private int readAfterFill() throws IOException, BadInputException {
    int code;
    do {
      code = readByte();
    } while (code == 0xff);
    return code;
  }

  private byte[] readScan() throws IOException, BadInputException {
    ByteBuf scan = Unpooled.buffer();
    while (scan.readableBytes() < JpegFrame.MAX_SCAN_BYTES) {
      int value = readByte();
      if (value == 0xff) {
        int code = readAfterFill();
        if (code == JpegFrame.EOI && scan.isReadable()) {
          return ByteBufUtil.getBytes(scan);
        }
        boolean stuffedOrRestart = code == 0 || (code & 0xf8) == 0xd0;
        if (!stuffedOrRestart) {
          throw new BadInputException("not exactly one scan");
        }
        scan.writeByte(value).writeByte(code);
      } else {
        scan.writeByte(value);
      }
    }
    throw new BadInputException("a frame over " + (JpegFrame.MAX_SCAN_BYTES >> 20) + " MB");
  }

  private int readByte() throws IOException, BadInputException {
    if (!fill()) {
      throw new BadInputException("a frame that is cut short");
    }
    return buffer[position++] & 0xff;
  }

  private boolean fill() throws IOException {
    if (position == limit) {
      position = 0;
      // Takes what there is: a live frame must not wait for the next to fill the buffer.
      limit = Math.max(in.read(buffer), 0);
    }
    return position < limit;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
