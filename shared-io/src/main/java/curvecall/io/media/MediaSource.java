package curvecall.io.media;

import curvecall.rtp.payload.MediaPacket;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.function.BooleanSupplier;

/** The packets of one stream, and when each is due. */
public interface MediaSource extends Closeable {
  /** What a source plays into. Times are readings of the sender's clock. */
  interface Output {
    /** Chooses when a prepared stream starts. A live one starts when its media comes. */
    long scheduleStart();

    /** Uses the idle time until that many packets are expected. */
    void precompute(int packets, long dueNs);

    void send(List<MediaPacket> burst, long dueNs);
  }

  /** A live source ended too early. The message completes a sentence about the source. */
  final class CaptureException extends IOException {
    private static final long serialVersionUID = 1;

    CaptureException(String message) {
      super(message);
    }
  }

  /** Plays for as long as the stream is wanted. Returns whether it reached the end. */
  boolean play(Output output, BooleanSupplier wanted) throws IOException;
}
