package curvecall.client;

import curvecall.rtp.payload.MediaPacket;
import java.io.Closeable;
import java.io.IOException;

/** Stores what was opened. Packets come in any order, each at most once. */
interface MediaFile extends Closeable {
  void add(long seq, MediaPacket packet) throws IOException;
}
