package curvecall.rtp.packet;

/**
 * Who sends something, and to whom. Parties count from 1, and the client of a call between two ends
 * is party 1. A route is the low 16 bits of an SSRC, XORed with those of the SSRC in the accept.
 */
public record Route(int from, int to) {
  public static final int SERVER = 0;
  public static final int EVERYONE = 255;

  /** Null if the SSRC is of no stream of that call. */
  public static Route of(int ssrc, StreamDescription accepted) {
    int bits = ssrc ^ accepted.ssrc();
    return bits >>> Short.SIZE == 0 ? new Route(bits >>> Byte.SIZE, bits & 0xff) : null;
  }

  /** No two routes share an SSRC, and so none share a nonce under one key. */
  public StreamDescription stream(StreamDescription accepted) {
    return new StreamDescription(
        accepted.format(),
        accepted.ssrc() ^ (from << Byte.SIZE | to),
        accepted.firstSeq(),
        accepted.firstTimestamp());
  }
}
