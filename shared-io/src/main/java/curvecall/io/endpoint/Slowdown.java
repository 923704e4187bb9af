package curvecall.io.endpoint;

import curvecall.crypto.BadInputException;
import curvecall.crypto.suite.InBandHandshake.Handshake;
import curvecall.crypto.suite.InBandHandshake.Session;
import curvecall.crypto.suite.InBandHandshake.Transport;
import curvecall.crypto.suite.Opener;
import curvecall.crypto.suite.Sealer;
import curvecall.io.system.Clock;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;

/**
 * A model of a slower device. After each piece of cryptography, its thread waits until the work has
 * taken so many times as long. The wait leaves the core free, so that it slows no other process.
 */
public final class Slowdown {
  private static final int READINGS = 20;

  private final double factor;
  private final Clock clock;
  private final LongSupplier threadCpuNs;

  interface Work<T, E extends Exception> {
    T run() throws E;
  }

  public Slowdown(double factor, Clock clock) {
    this(factor, clock, factor == 1 ? () -> 0 : workClock(clock));
  }

  Slowdown(double factor, Clock clock, LongSupplier threadCpuNs) {
    this.factor = factor;
    this.clock = clock;
    this.threadCpuNs = threadCpuNs;
  }

  private static LongSupplier workClock(Clock clock) {
    return finerOf(ManagementFactory.getThreadMXBean()::getCurrentThreadCpuTime, clock::nowNs);
  }

  /** Some virtual machines count CPU time in ticks of milliseconds, which miss a packet's work. */
  static LongSupplier finerOf(LongSupplier cpuNs, LongSupplier wallNs) {
    long readings = LongStream.generate(cpuNs).limit(READINGS).distinct().count();
    return readings > READINGS / 2 ? cpuNs : wallNs;
  }

  /** Work that throws is slowed too, as a rejected packet costs a slow device as much. */
  <T, E extends Exception> T of(Work<T, E> work) throws E {
    if (factor == 1) {
      return work.run();
    }
    Piece piece = new Piece();
    try {
      return work.run();
    } finally {
      piece.end();
    }
  }

  /** Begins a piece of work on this thread. The result ends it, and waits. */
  public Runnable begin() {
    return factor == 1 ? () -> {} : new Piece()::end;
  }

  /** Some work on one thread, from the moment that this is made. */
  private final class Piece {
    private final long cpuStartNs = threadCpuNs.getAsLong();
    private final long startNs = clock.nowNs();

    void end() {
      long endNs = clock.nowNs();
      // A stall or a collection is not the device's work, and must not be multiplied.
      long workNs = Math.min(endNs - startNs, threadCpuNs.getAsLong() - cpuStartNs);
      clock.waitPreciselyUntil(endNs + (long) ((factor - 1) * workNs));
    }
  }

  /** Slows the work that a handshake does between its datagrams, and not its waits for them. */
  public Session between(Transport transport, Handshake handshake) throws IOException {
    if (factor == 1) {
      return handshake.run(transport);
    }
    Slowed slowed = new Slowed(transport);
    Session session = handshake.run(slowed);
    slowed.pause();
    slowed.ended = true;
    return session;
  }

  private final class Slowed implements Transport {
    private final Transport transport;
    private Piece piece = new Piece();
    private boolean ended; // another thread then repeats flights, which takes no cryptography

    Slowed(Transport transport) {
      this.transport = transport;
    }

    void pause() {
      if (!ended) {
        piece.end();
      }
    }

    @Override
    public int mtu() {
      return transport.mtu();
    }

    @Override
    public void send(byte[] datagram) throws IOException {
      pause();
      transport.send(datagram);
      piece = new Piece();
    }

    @Override
    public byte[] receive(int waitMs) throws IOException {
      pause();
      byte[] datagram = transport.receive(waitMs);
      piece = new Piece();
      return datagram;
    }
  }

  public Sealer sealer(Sealer sealer) {
    if (factor == 1) {
      return sealer;
    }
    return new Sealer() {
      @Override
      public byte[] seal(byte[] header, long seq, byte[] payload) {
        return of(() -> sealer.seal(header, seq, payload));
      }

      @Override
      public boolean prepareOne(int packets) {
        return of(() -> sealer.prepareOne(packets));
      }
    };
  }

  /** The result has no secrets for the key log. */
  public Opener opener(Opener opener) {
    if (factor == 1) {
      return opener;
    }
    return (header, seq, bytes) ->
        this.<byte[], BadInputException>of(() -> opener.open(header, seq, bytes));
  }
}
