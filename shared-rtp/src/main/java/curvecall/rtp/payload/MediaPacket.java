package curvecall.rtp.payload;

/** A plain payload, and its time in ticks of the media clock from the stream's start. */
public record MediaPacket(long tick, boolean marker, byte[] payload) {}
