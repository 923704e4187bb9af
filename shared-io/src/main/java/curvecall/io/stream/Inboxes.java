package curvecall.io.stream;

import curvecall.io.stream.Demultiplexer.Arrival;
import curvecall.io.system.Clock;
import curvecall.rtp.packet.RtpPacket;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** Sorts an endpoint's media by its SSRC. */
public final class Inboxes {
  private final Clock clock;
  private final Map<Integer, Inbox> bySsrc = new ConcurrentHashMap<>();
  private final AtomicLong misrouted = new AtomicLong();

  /** A lone stream takes all the media, so that its log shows a damaged SSRC as a rejection. */
  private volatile Inbox lone;

  public Inboxes(Clock clock) {
    this.clock = clock;
  }

  public Inbox open(int ssrc) {
    Inbox inbox = new Inbox(clock);
    bySsrc.put(ssrc, inbox);
    lone = bySsrc.size() == 1 ? inbox : null;
    return inbox;
  }

  /** Never waits, so an event loop may call it. */
  public void add(Arrival arrival) {
    Inbox inbox = lone;
    byte[] packet = arrival.datagram();
    if (inbox == null && packet.length >= RtpPacket.HEADER_BYTES) {
      inbox = bySsrc.get(RtpPacket.ssrcOf(packet));
    }
    if (inbox == null) {
      misrouted.incrementAndGet();
    } else {
      inbox.add(arrival);
    }
  }

  /** Packets with the SSRC of no stream to this endpoint, such as its own. */
  public long misrouted() {
    return misrouted.get();
  }
}
