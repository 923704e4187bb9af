package curvecall.rtp.payload;

/** A plain payload, and its time in ticks of the media clock from the stream's start. */
public record MediaPacket(
    long tick, boolean marker, byte[] payload, int payloadType, FrameType frameType) {
  /** In place of the payload type of the stream's own codec. */
  public static final int MAIN_TYPE = -1;

  public MediaPacket(long tick, boolean marker, byte[] payload) {
    this(tick, marker, payload, MAIN_TYPE, FrameType.INDEPENDENT);
  }

  /** Such as comfort noise or a telephone event. */
  public boolean isOfAnotherType() {
    return payloadType != MAIN_TYPE;
  }
}
