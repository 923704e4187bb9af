package curvecall.io.call;

import curvecall.crypto.suite.InBandHandshake;
import curvecall.crypto.suite.InBandHandshake.Session;
import curvecall.io.system.BoundedQueue;
import curvecall.io.system.Clock;
import curvecall.io.system.Failed;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** One call's DTLS datagrams, which share a socket with its media and its control messages. */
public final class DtlsChannel implements InBandHandshake.Transport {
  private static final int MAX_QUEUED_DATAGRAMS = 256;
  private static final long POLL_NS = 100_000_000;

  private final Clock clock;
  private final int mtu;
  private final Consumer<byte[]> output;
  private final BooleanSupplier wanted;
  private final BoundedQueue<byte[]> input;
  private long deadlineNs;
  private int flights;
  private boolean sentLast;
  private boolean counting = true;
  private Thread retransmitter;
  private volatile boolean closed;

  /** Of the one kind that Bouncy Castle lets through without taking it for a lost datagram. */
  private static final class OutOfTime extends InterruptedIOException {
    private static final long serialVersionUID = 1;
  }

  public DtlsChannel(Clock clock, int mtu, Consumer<byte[]> output, BooleanSupplier wanted) {
    this.clock = clock;
    this.mtu = mtu;
    this.output = output;
    this.wanted = wanted;
    input = new BoundedQueue<>(clock, MAX_QUEUED_DATAGRAMS, datagram -> 1);
  }

  /** By the first byte, as in RFC 7983. */
  public static boolean looksLikeDtls(byte first) {
    return first >= 20 && first <= 63;
  }

  /** For the event loop. A full queue drops the datagram, which DTLS survives like any loss. */
  public void add(byte[] datagram) {
    if (!closed) {
      input.offer(datagram);
    }
  }

  /** Waits for the handshake. A thread then repeats its last flight, until {@link #close}. */
  public Session run(InBandHandshake.Handshake handshake, long limitNs) throws IOException {
    deadlineNs = clock.nowNs() + limitNs;
    Session session;
    try {
      session = handshake.run(this);
    } catch (OutOfTime e) {
      throw new Failed.NoAnswerException(
          "the DTLS handshake did not end in %d s".formatted(limitNs / 1_000_000_000));
    }
    counting = false;
    retransmitter =
        clock.start(
            "dtls",
            () -> {
              try {
                session.retransmit();
              } catch (IOException closedOrRefused) {
                // A peer that lacks its keys says so in a control message, or by its silence.
              }
            });
    return session;
  }

  /** How often the turn to send changed hands in the handshake, the first flight included. */
  public int flights() {
    return flights;
  }

  @Override
  public int mtu() {
    return mtu;
  }

  @Override
  public void send(byte[] datagram) {
    countFlight(true);
    output.accept(datagram);
  }

  @Override
  public byte[] receive(int waitMs) throws IOException {
    long untilNs = clock.nowNs() + waitMs * 1_000_000L;
    for (long leftNs = untilNs - clock.nowNs(); leftNs > 0; leftNs = untilNs - clock.nowNs()) {
      if (input.ended() || !wanted.getAsBoolean()) {
        throw new InterruptedIOException("stopped during the DTLS handshake");
      }
      if (clock.nowNs() - deadlineNs >= 0) {
        throw new OutOfTime();
      }
      byte[] datagram = input.poll(clock.nowNs() + Math.min(leftNs, POLL_NS));
      if (datagram != null) {
        countFlight(false);
        return datagram;
      }
    }
    return null;
  }

  private void countFlight(boolean sent) {
    if (counting && (flights == 0 || sent != sentLast)) {
      flights++;
      sentLast = sent;
    }
  }

  /** For when both ends have their keys, or the call is over. */
  public void close() throws IOException {
    closed = true;
    input.close();
    if (retransmitter != null) {
      clock.join(retransmitter);
    }
  }
}
