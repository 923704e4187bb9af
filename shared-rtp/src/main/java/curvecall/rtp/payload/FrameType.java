package curvecall.rtp.payload;

import java.util.Locale;

/** What a packet's frame depends on. The sender only logs it. A packet file has its ordinal. */
public enum FrameType {
  INDEPENDENT,
  KEY,
  DELTA,
  DISPOSABLE,
  UNKNOWN,
  SIDE,
  HIDDEN,
  UNDECODABLE,
  REFRESH,
  REFRESHED;

  private final String label = name().toLowerCase(Locale.ROOT);

  public String label() {
    return label;
  }
}
