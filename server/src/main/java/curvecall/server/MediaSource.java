package curvecall.server;

import curvecall.crypto.BadInputException;
import curvecall.crypto.protection.Protection;
import curvecall.rtp.packet.RtpPacket;
import curvecall.rtp.payload.Codec;
import curvecall.rtp.payload.MediaFormat;
import curvecall.rtp.payload.MediaPacket;
import curvecall.rtp.payload.jpeg.JpegFragment;
import curvecall.rtp.payload.jpeg.JpegFrame;
import curvecall.rtp.payload.jpeg.JpegReader;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.List;

/** Reads a prepared file a packet or a frame at a time, and loops it to fill the stream. */
final class MediaSource implements Closeable {
  private final Settings.Media media;
  private final MediaFormat format;
  private final int maxPayload;
  private InputStream file = InputStream.nullInputStream();
  private JpegReader frames = new JpegReader(file);
  private long unit;

  MediaSource(Settings.Media media, Protection protection, int mtu) throws BadInputException {
    this.media = media;
    this.format = media.format();
    this.maxPayload = protection.longestPayload(mtu - RtpPacket.HEADER_BYTES);
    long needed =
        switch (format.codec()) {
          case JPEG -> JpegFragment.MIN_PAYLOAD_BYTES;
          case OPUS -> 1; // they vary, so each is checked as it is read
          case PCMU, PCMA, L16 -> (long) Math.ceil(format.ticksPerUnit()) * format.bytesPerTick();
        };
    requireRoomFor(needed);
  }

  int maxPayload() {
    return maxPayload;
  }

  private void requireRoomFor(long payloadBytes) throws BadInputException {
    if (maxPayload < payloadBytes) {
      throw new BadInputException("packets of " + media.name() + " do not fit the MTU");
    }
  }

  /** The packets that are due together next; none at the end. */
  List<MediaPacket> next() throws IOException, BadInputException {
    long tick = format.tickOfUnit(unit++);
    if (tick >= format.ticks()) {
      return List.of();
    }
    if (format.codec() == Codec.JPEG) {
      return JpegFragment.split(nextFrame(), tick, maxPayload);
    }
    if (format.codec() == Codec.OPUS) {
      return List.of(new MediaPacket(tick, false, nextOpusPacket()));
    }
    long ticks = Math.min(format.tickOfUnit(unit), format.ticks()) - tick;
    return List.of(new MediaPacket(tick, false, nextSamples((int) ticks * format.bytesPerTick())));
  }

  /** Reads what follows a 2-byte length. */
  static byte[] readFramed(DataInputStream in) throws IOException {
    byte[] bytes = new byte[in.readUnsignedShort()];
    in.readFully(bytes);
    return bytes;
  }

  private byte[] nextOpusPacket() throws IOException, BadInputException {
    if (file.available() == 0) {
      rewind();
    }
    byte[] packet = readFramed(new DataInputStream(file));
    requireRoomFor(packet.length);
    return packet;
  }

  private byte[] nextSamples(int length) throws IOException {
    byte[] samples = new byte[length];
    int filled = file.readNBytes(samples, 0, length);
    while (filled < length) {
      rewind();
      filled += file.readNBytes(samples, filled, length - filled);
    }
    return samples;
  }

  private JpegFrame nextFrame() throws IOException, BadInputException {
    JpegFrame frame = frames.next();
    if (frame == null) {
      rewind();
      frames = new JpegReader(file);
      frame = frames.next();
    }
    if (frame == null) {
      throw new BadInputException(media.name() + " has no frames");
    }
    return frame;
  }

  private void rewind() throws IOException {
    if (Files.size(media.file()) == 0) {
      throw new IOException(media.name() + " is empty");
    }
    file.close();
    file = new BufferedInputStream(Files.newInputStream(media.file()));
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
