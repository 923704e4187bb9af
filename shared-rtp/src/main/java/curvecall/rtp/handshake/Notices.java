package curvecall.rtp.handshake;

import curvecall.rtp.handshake.Message.Notice;
import curvecall.rtp.handshake.Message.Receipt;
import curvecall.rtp.handshake.Message.Topic;
import curvecall.rtp.packet.Route;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One end's notices, without I/O. A notice is repeated until its receipt comes. A route has at most
 * one on each topic, so duplication and reordering need no other handling. It is thread-safe.
 */
public final class Notices {
  private static final long LONGEST_RETRY_NS = 800_000_000L;

  private final long nonce;
  private final Map<Key, Unconfirmed> unconfirmed = new LinkedHashMap<>();
  private final Map<Key, byte[]> received = new HashMap<>();

  private record Key(Route route, Topic topic) {}

  private record Unconfirmed(Notice notice, long dueNs, long retryNs) {}

  /** The nonce is that of the call's hello. */
  public Notices(long nonce) {
    this.nonce = nonce;
  }

  /** It is due at once, and again after {@code retryMs}. */
  public synchronized void post(Route route, Topic topic, byte[] content, long nowNs, int retryMs) {
    Notice notice = new Notice(nonce, route, topic, content);
    unconfirmed.put(new Key(route, topic), new Unconfirmed(notice, nowNs, retryMs * 1_000_000L));
  }

  /** Those to send now. Each wait is twice the last, so that a narrow link can catch up. */
  public synchronized List<Notice> poll(long nowNs) {
    List<Notice> due = new ArrayList<>();
    for (Map.Entry<Key, Unconfirmed> entry : unconfirmed.entrySet()) {
      Unconfirmed each = entry.getValue();
      if (nowNs - each.dueNs() >= 0) {
        due.add(each.notice());
        long nextRetryNs = Math.min(2 * each.retryNs(), LONGEST_RETRY_NS);
        entry.setValue(new Unconfirmed(each.notice(), nowNs + each.retryNs(), nextRetryNs));
      }
    }
    return due;
  }

  /** When the next one is due, if that is before {@code latestNs}. */
  public synchronized long nextDueNs(long latestNs) {
    for (Unconfirmed each : unconfirmed.values()) {
      latestNs = each.dueNs() - latestNs < 0 ? each.dueNs() : latestNs;
    }
    return latestNs;
  }

  public synchronized void onReceipt(Receipt receipt) {
    if (receipt.nonce() == nonce) {
      unconfirmed.remove(new Key(receipt.route(), receipt.topic()));
    }
  }

  /** Keeps its content, and gives the receipt to send. Empty if it is of another call. */
  public synchronized Optional<Receipt> onNotice(Notice notice) {
    if (notice.nonce() != nonce) {
      return Optional.empty();
    }
    received.putIfAbsent(new Key(notice.route(), notice.topic()), notice.content());
    return Optional.of(new Receipt(nonce, notice.route(), notice.topic()));
  }

  /** Null until that notice has arrived. */
  public synchronized byte[] content(Route route, Topic topic) {
    return received.get(new Key(route, topic));
  }

  public boolean has(Route route, Topic topic) {
    return content(route, topic) != null;
  }
}
