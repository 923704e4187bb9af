package curvecall.crypto.suite.baseline;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.engine.Engine;
import curvecall.crypto.suite.SuiteOptions;
import java.util.Arrays;

/**
 * Appends zeros, to measure what a suite's extra bytes cost without its computation. It can also
 * compute for a set time in each seal, which gives the testbed a known cost to find.
 */
public final class PaddingSuite extends BaselineSuite {
  /** What the standard ECIES adds to 160 bytes on a 256-bit curve. */
  private static final int STANDARD_BYTES = 145;

  private static final long MOST_WARMUP_NS = 1_000_000_000;

  private final int bytes;
  private final long workNs;

  public PaddingSuite(SuiteOptions options) throws BadInputException {
    this(
        options.number("bytes", STANDARD_BYTES, 0, 60_000),
        options.number("us", 0, 0, 100_000),
        options.name());
  }

  private PaddingSuite(int bytes, int workUs, String name) {
    super(
        name,
        workUs == 0
            ? "Plain RTP with %d more bytes, as a control for size.".formatted(bytes)
            : "Plain RTP with %d more bytes and %d microseconds of work, as a known cost."
                .formatted(bytes, workUs));
    this.bytes = bytes;
    this.workNs = 1000L * workUs;
  }

  @Override
  public int warmupPackets(Engine engine) {
    return (int) Math.min(2000, MOST_WARMUP_NS / Math.max(workNs, 1));
  }

  @Override
  public int sealedLength(Curve curve, int plainLength) {
    return plainLength + bytes;
  }

  /**
   * The clock ends the work, as a set number of steps would take longer whenever the host slows.
   */
  @Override
  public byte[] seal(byte[] header, long seq, byte[] payload) {
    long startNs = System.nanoTime();
    while (System.nanoTime() - startNs < workNs) {
      Thread.onSpinWait();
    }
    return Arrays.copyOf(payload, payload.length + bytes);
  }

  @Override
  public byte[] open(byte[] header, long seq, byte[] padded) throws BadInputException {
    if (padded.length < bytes) {
      throw new BadInputException("the packet is shorter than its padding");
    }
    return Arrays.copyOf(padded, padded.length - bytes);
  }
}
