package curvecall.io.endpoint;

import curvecall.crypto.protection.Protection;
import curvecall.io.media.LiveSource;
import curvecall.io.media.MediaSource;
import curvecall.io.media.PacketFile;
import curvecall.io.stream.SendWarmup;
import curvecall.io.system.Clock;
import curvecall.rtp.payload.MediaFormat;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * What an endpoint can send. If there is a {@code capture} command, it gives a call's media, which
 * is cut to {@code maxPayload}, and the packet file serves only the warm-up.
 */
public record Medium(
    String name, MediaFormat format, Path packets, List<String> capture, int maxPayload) {
  public SendWarmup warmup(Protection protection, boolean precompute) {
    return new SendWarmup(protection, name, format, packets, maxPayload, precompute);
  }

  MediaSource open(Clock clock) throws IOException {
    return capture.isEmpty()
        ? new PacketFile(name, packets)
        : new LiveSource(capture, format, maxPayload, clock);
  }
}
