package curvecall.io.call;

import curvecall.crypto.protection.Protection;
import curvecall.rtp.handshake.Message;
import java.util.Arrays;

/** Counts the datagrams that one end sends to agree keys, repeats included, and their bytes. */
public final class Traffic {
  private long datagrams;
  private long bytes;

  public synchronized void add(int length) {
    datagrams++;
    bytes += length;
  }

  public synchronized long datagrams() {
    return datagrams;
  }

  public synchronized long bytes() {
    return bytes;
  }

  /** Whether the message carries a key, or a step towards one. A fingerprint is neither. */
  public static boolean agreesKeys(Message message, Protection protection) {
    if (protection.suite().inBandHandshake() != null) {
      return false;
    }
    if (message instanceof Message.Hello hello) {
      return !Arrays.equals(hello.cookie(), new byte[Message.COOKIE_BYTES]);
    }
    if (message instanceof Message.Notice notice) {
      return notice.topic() == Message.Topic.OFFER || notice.topic() == Message.Topic.ANSWER;
    }
    return message instanceof Message.Round || message instanceof Message.Accept;
  }
}
