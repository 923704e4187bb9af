package curvecall.netem.carrier;

import io.netty.buffer.ByteBuf;

/** As much of RFC 791 as finds RTP in a packet. */
final class Ipv4 {
  private static final int HEADER_BYTES = 20;
  private static final int UDP_HEADER_BYTES = 8;
  private static final int RTP_HEADER_BYTES = 12;
  private static final int FRAGMENT_AT = 6;
  private static final int PROTOCOL_AT = 9;
  private static final int UDP = 17;

  static final int WITH_UDP_HEADER_BYTES = HEADER_BYTES + UDP_HEADER_BYTES;

  private Ipv4() {}

  /** Its UDP payload, or null if that is not RTP. A later fragment has no header to tell by. */
  static ByteBuf rtpIn(ByteBuf packet) {
    int length = packet.readableBytes();
    int start = 4 * (packet.getByte(0) & 0x0f) + UDP_HEADER_BYTES;
    boolean isUdp =
        length >= Math.max(start, WITH_UDP_HEADER_BYTES) + RTP_HEADER_BYTES
            && packet.getUnsignedByte(0) >> 4 == 4
            && packet.getByte(PROTOCOL_AT) == UDP
            && (packet.getShort(FRAGMENT_AT) & 0x1fff) == 0;
    if (!isUdp || (packet.getByte(start) & 0xc0) != 0x80) {
      return null;
    }
    int second = packet.getUnsignedByte(start + 1);
    boolean isRtcp = second >= 192 && second <= 223; // RFC 5761, section 4
    return isRtcp ? null : packet.slice(start, length - start);
  }
}
