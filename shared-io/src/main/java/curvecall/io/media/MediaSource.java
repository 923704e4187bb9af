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
    /** Sends a prepared stream, from a start of its own choice. Returns as {@link #play} does. */
    boolean sendOnSchedule(Bursts bursts, BooleanSupplier wanted) throws IOException;

    /** Uses the idle time until that many packets are expected. */
    void precompute(int packets, long dueNs);

    /** Sends now what was due then. */
    void send(List<MediaPacket> burst, long dueNs) throws IOException;
  }

  /** A prepared stream. Due times count from its start. */
  interface Bursts {
    /** Returns null at the end. */
    Burst next() throws IOException;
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
