package curvecall.rtp.payload;

/**
 * A stream's encoding and timing. An audio packet or a video frame is due every {@code
 * ticksPerUnit} ticks of the clock, and the stream is {@code ticks} long.
 */
public record MediaFormat(
    Codec codec, int clockRate, int channels, double ticksPerUnit, long ticks) {
  private static final long NANOS_PER_SECOND = 1_000_000_000L;
  private static final int FIRST_DYNAMIC_TYPE = 96;

  /** Time moves on with each packet, and the whole stream fits RTP's 32-bit timestamp. */
  public boolean playable() {
    return clockRate > 0
        && channels > 0
        && ticksPerUnit >= 1
        && ticksPerUnit <= Integer.MAX_VALUE
        && ticks > 0
        && ticks < 1L << Integer.SIZE;
  }

  /** The static types of RFC 3551, where there is one. */
  public int payloadType() {
    return switch (codec) {
      case PCMU -> 0;
      case PCMA -> 8;
      case JPEG -> 26;
      case OPUS -> FIRST_DYNAMIC_TYPE;
      case L16 -> clockRate == 44_100 && channels <= 2 ? 12 - channels : FIRST_DYNAMIC_TYPE;
    };
  }

  public long tickOfUnit(long unit) {
    return Math.round(unit * ticksPerUnit);
  }

  /** Whole seconds go first, so that the product cannot overflow. */
  public long nanosAt(long tick) {
    return tick / clockRate * NANOS_PER_SECOND + tick % clockRate * NANOS_PER_SECOND / clockRate;
  }

  /** The bytes that one tick of G.711 or L16 takes in a payload. */
  public int bytesPerTick() {
    return codec.bytesPerSample() * channels;
  }
}
