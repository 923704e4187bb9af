package curvecall.netem.carrier;

import curvecall.io.system.Clock;
import curvecall.io.system.DiskWriter;
import curvecall.io.system.SharedWorkers;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/**
 * When each packet entered a carrier's link, and when each copy left it. An entry has a kind, the
 * packet's number, a time, and the count of the packet's first bytes that follow.
 */
final class Journal implements Closeable {
  private static final int ENTERED_DOWN = 0;
  private static final int ENTERED_UP = 1;
  private static final int LEFT = 2;
  private static final byte[] NO_BYTES = {};

  private final DiskWriter disk =
      new DiskWriter(new SharedWorkers<>(1, () -> new DiskWriter.Loop(Clock.SYSTEM)));
  private final DataOutputStream file;
  private final int keptBytes;

  Journal(OutputStream file, int keptBytes) {
    this.file = new DataOutputStream(new BufferedOutputStream(file, 1 << 16));
    this.keptBytes = keptBytes;
  }

  void entered(long number, boolean up, long timeNs, ByteBuf packet) {
    byte[] kept = ByteBufUtil.getBytes(packet, 0, Math.min(packet.readableBytes(), keptBytes));
    add(up ? ENTERED_UP : ENTERED_DOWN, number, timeNs, kept);
  }

  void left(long number, long timeNs) {
    add(LEFT, number, timeNs, NO_BYTES);
  }

  private void add(int kind, long number, long timeNs, byte[] kept) {
    disk.submit(
        () -> {
          file.writeByte(kind);
          file.writeLong(number);
          file.writeLong(timeNs);
          file.writeShort(kept.length);
          file.write(kept);
        });
  }

  @Override
  public void close() throws IOException {
    try (file) {
      disk.close();
    }
  }
}
