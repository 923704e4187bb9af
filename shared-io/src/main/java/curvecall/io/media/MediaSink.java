package curvecall.io.media;

import curvecall.rtp.packet.StreamDescription;
import curvecall.rtp.payload.MediaFormat;
import curvecall.rtp.payload.MediaPacket;
import curvecall.rtp.payload.Pcm;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/** Stores what was opened. Packets come in any order, each at most once. */
public interface MediaSink extends Closeable {
  /** A playable file if Java can write one for the codec, and otherwise the packets themselves. */
  static MediaSink create(Path folder, StreamDescription stream) throws IOException {
    if (stream.format().codec().equals(MediaFormat.JPEG)) {
      return new MjpegSink(folder.resolve("received.mjpeg"), stream.firstSeq());
    }
    Optional<Pcm> pcm = Pcm.of(stream.format());
    return pcm.isPresent()
        ? new WavSink(folder.resolve("received.wav"), stream.format(), pcm.get())
        : new PacketSink(folder.resolve("received.packets"));
  }

  void add(long seq, MediaPacket packet) throws IOException;

  /** Null if this sink does not join packets into frames. */
  default Long framesWritten() {
    return null;
  }
}
