package curvecall.crypto.suite.baseline;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.suite.Description;
import curvecall.crypto.suite.Description.Promise;
import curvecall.crypto.suite.KeyExchange;
import curvecall.crypto.suite.Suite;
import curvecall.crypto.suite.SuiteOptions;
import curvecall.crypto.suite.Warmup;
import java.util.Arrays;
import java.util.List;

/** Appends zeros, to measure what a suite's extra bytes cost without its computation. */
public final class PaddingSuite extends Suite {
  /** What the standard ECIES adds to 160 bytes on a 256-bit curve. */
  private static final int STANDARD_BYTES = 145;

  private final int bytes;

  public PaddingSuite(SuiteOptions options) throws BadInputException {
    this(options.number("bytes", STANDARD_BYTES, 0, 60_000), options.name());
  }

  private PaddingSuite(int bytes, String name) {
    super(
        name,
        CurveUse.NEVER,
        Description.of(
            "Plain RTP with %d more bytes, as a control for size.".formatted(bytes),
            Promise.NOTHING,
            List.of()));
    this.bytes = bytes;
  }

  @Override
  public KeyExchange keyExchange() {
    return new NoKeyExchange(
        (header, seq, payload) -> Arrays.copyOf(payload, payload.length + bytes),
        (header, seq, padded) -> strip(padded));
  }

  @Override
  public Warmup warmup() {
    return engine -> 2000;
  }

  @Override
  public int sealedLength(Curve curve, int plainLength) {
    return plainLength + bytes;
  }

  private byte[] strip(byte[] padded) throws BadInputException {
    if (padded.length < bytes) {
      throw new BadInputException("the packet is shorter than its padding");
    }
    return Arrays.copyOf(padded, padded.length - bytes);
  }
}
