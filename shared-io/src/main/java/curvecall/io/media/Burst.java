package curvecall.io.media;

import curvecall.rtp.payload.MediaPacket;
import java.util.List;

/** Packets that are due together, such as those of a video frame. */
public record Burst(List<MediaPacket> packets, long dueNs) {
  private static final int OBJECT_BYTES = 128;

  static long heapBytes(MediaPacket packet) {
    return packet.payload().length + (long) OBJECT_BYTES;
  }

  long heapBytes() {
    long bytes = 0;
    for (MediaPacket packet : packets) {
      bytes += heapBytes(packet);
    }
    return bytes;
  }
}
