package curvecall.io.media;

import static java.nio.charset.StandardCharsets.US_ASCII;

import curvecall.rtp.payload.MediaFormat;
import curvecall.rtp.payload.MediaPacket;
import curvecall.rtp.payload.Pcm;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.HexFormat;

/** A 16-bit WAV as long as the stream. Packets go at their own time, so a loss is silence. */
final class WavSink implements MediaSink {
  private static final int PLAIN_HEADER_BYTES = 44;
  private static final int EXTENSION_BYTES = 24;
  private static final short PCM = 1;
  private static final short EXTENSIBLE = (short) 0xfffe;
  private static final String PCM_GUID = "0100000000001000800000aa00389b71";

  // The bits of a WAV's channel mask. A WAV holds its channels in the order of these bits.
  private static final int LEFT = 0x1;
  private static final int RIGHT = 0x2;
  private static final int CENTRE = 0x4;
  private static final int LEFT_CENTRE = 0x40;
  private static final int RIGHT_CENTRE = 0x80;
  private static final int BACK_CENTRE = 0x100;
  private static final int SIDE_LEFT = 0x200;
  private static final int SIDE_RIGHT = 0x400;

  private final FileChannel file;
  private final MediaFormat format;
  private final Pcm codec;
  private final int frameBytes;
  private final int headerBytes;
  private final int[] placeOfChannel;
  private final OutputStream out;
  private long outPosition;

  WavSink(Path path, MediaFormat format, Pcm codec) throws IOException {
    this.file = FileChannel.open(path, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    this.out = new BufferedOutputStream(Channels.newOutputStream(file));
    this.format = format;
    this.codec = codec;
    this.frameBytes = Short.BYTES * format.channels();
    int[] speakers = speakersOnTheWire(format.channels());
    int mask = Arrays.stream(speakers).sum();
    this.placeOfChannel =
        Arrays.stream(speakers).map(speaker -> Integer.bitCount(mask & (speaker - 1))).toArray();
    int extensionBytes = mask == 0 ? 0 : EXTENSION_BYTES;
    this.headerBytes = PLAIN_HEADER_BYTES + extensionBytes;
    long dataBytes = format.ticks() * frameBytes;
    ByteBuffer header = littleEndian(headerBytes);
    header.put("RIFF".getBytes(US_ASCII)).putInt((int) (headerBytes - 8 + dataBytes));
    header
        .put("WAVEfmt ".getBytes(US_ASCII))
        .putInt(16 + extensionBytes)
        .putShort(mask == 0 ? PCM : EXTENSIBLE)
        .putShort((short) format.channels());
    header
        .putInt(format.clockRate())
        .putInt(format.clockRate() * frameBytes)
        .putShort((short) frameBytes)
        .putShort((short) Short.SIZE);
    if (mask != 0) {
      header.putShort((short) (EXTENSION_BYTES - Short.BYTES)).putShort((short) Short.SIZE);
      header.putInt(mask).put(HexFormat.of().parseHex(PCM_GUID));
    }
    header.put("data".getBytes(US_ASCII)).putInt((int) dataBytes);
    write(header, 0);
    // Writing the last byte makes all before it read as zeros.
    write(ByteBuffer.allocate(1), headerBytes + dataBytes - 1);
    out.flush();
  }

  /** The channel order of RFC 3551, section 4.1. Empty if the WAV needs no channel mask. */
  private static int[] speakersOnTheWire(int channels) {
    return switch (channels) {
      case 3 -> new int[] {LEFT, RIGHT, CENTRE};
      case 4 -> new int[] {LEFT, CENTRE, RIGHT, BACK_CENTRE};
      case 5 -> new int[] {LEFT, RIGHT, CENTRE, SIDE_LEFT, SIDE_RIGHT};
      case 6 -> new int[] {LEFT, LEFT_CENTRE, CENTRE, RIGHT, RIGHT_CENTRE, BACK_CENTRE};
      default -> new int[0];
    };
  }

  @Override
  public void add(long seq, MediaPacket packet) throws IOException {
    if (packet.isOfAnotherType()) {
      return;
    }
    short[] samples = codec.decode(packet.payload());
    if (packet.tick() + samples.length / format.channels() <= format.ticks()) {
      ByteBuffer bytes = littleEndian(Short.BYTES * samples.length);
      bytes.asShortBuffer().put(placeOfChannel.length == 0 ? samples : inWavOrder(samples));
      write(bytes, headerBytes + packet.tick() * frameBytes);
    }
  }

  private short[] inWavOrder(short[] samples) {
    int channels = placeOfChannel.length;
    short[] ordered = new short[samples.length];
    for (int frame = 0; frame + channels <= samples.length; frame += channels) {
      for (int channel = 0; channel < channels; channel++) {
        ordered[frame + placeOfChannel[channel]] = samples[frame + channel];
      }
    }
    return ordered;
  }

  /** Packets that follow each other share a system call. */
  private void write(ByteBuffer bytes, long position) throws IOException {
    if (position != outPosition) {
      out.flush();
      file.position(position);
    }
    out.write(bytes.array(), bytes.arrayOffset(), bytes.capacity());
    outPosition = position + bytes.capacity();
  }

  private static ByteBuffer littleEndian(int length) {
    return ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
  }

  @Override
  public void close() throws IOException {
    out.close();
  }
}
