package curvecall.rtp.packet;

import curvecall.rtp.packet.StreamOpener.Status;

/** Extends 16-bit sequence numbers, and remembers which of the recent ones were opened. */
final class ReplayWindow {
  /** Wide, because jitter shuffles whole bursts of video; well under half the 16-bit range. */
  static final int SIZE = 8192;

  private final boolean[] opened = new boolean[SIZE];
  private final long first;
  private long highest;

  /** Starting from the handshake's number keeps the count right if the first packets are lost. */
  ReplayWindow(long first) {
    this.first = first;
    this.highest = first - 1;
  }

  /** The extended number nearest to the highest one opened. */
  long extend(int sequenceNumber) {
    return highest + (short) (sequenceNumber - highest);
  }

  /** Null if a packet with this number may be opened. */
  Status refusal(long seq) {
    if (seq < first || seq <= highest - SIZE) {
      return Status.REJECTED;
    }
    return seq <= highest && opened[slot(seq)] ? Status.DUPLICATE : null;
  }

  /** Only for authentic packets: a forged number must not move the window. */
  void markOpened(long seq) {
    while (highest < seq) {
      opened[slot(++highest)] = false;
    }
    opened[slot(seq)] = true;
  }

  private static int slot(long seq) {
    return (int) (seq % SIZE);
  }
}
