package curvecall.netem;

import java.io.IOException;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.function.Supplier;

/**
 * One direction of a recording, from {@code startNs} on. The file has little-endian 64-bit times.
 * Unless they are {@code chances} to send, as many delays follow, where a negative one is loss.
 */
public record Replay(Path file, boolean chances, long periodNs, long startNs, int headerBytes) {
  /** The file is mapped, so that a long one takes no heap and no time to parse. */
  Supplier<Schedule> open(int limit) throws IOException {
    try (FileChannel channel = FileChannel.open(file)) {
      var bytes = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size()).load();
      LongBuffer values = bytes.order(ByteOrder.LITTLE_ENDIAN).asLongBuffer();
      if (values.limit() < (chances ? 1 : 2) || periodNs <= 0) {
        throw new IOException("the recording is empty");
      }
      return () ->
          chances
              ? new Schedule.Chances(values, periodNs, headerBytes, limit)
              : new Schedule.Delays(values, periodNs);
    }
  }
}
