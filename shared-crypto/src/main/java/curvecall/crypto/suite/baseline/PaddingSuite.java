package curvecall.crypto.suite.baseline;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.curve.Group;
import curvecall.crypto.engine.Engine;
import curvecall.crypto.suite.DescribedSuite;
import curvecall.crypto.suite.Description.Promise;
import curvecall.crypto.suite.SuiteOptions;
import java.security.SecureRandom;
import java.util.Arrays;

/** Zeros after the payload: the control that tells what a suite's bytes cost from its work. */
public final class PaddingSuite extends DescribedSuite {
  /** What the standard ECIES adds to 160 bytes on a 256-bit curve. */
  private static final int STANDARD_BYTES = 145;

  private final int bytes;

  public PaddingSuite(SuiteOptions options) throws BadInputException {
    this(options.number("bytes", STANDARD_BYTES, 0, 60_000), options.name());
  }

  private PaddingSuite(int bytes, String name) {
    super(
        name,
        "Plain RTP with %d more bytes, as a control for size.".formatted(bytes),
        Promise.NOTHING);
    this.bytes = bytes;
  }

  @Override
  public boolean usesCurve() {
    return false;
  }

  @Override
  public int warmupPackets(Engine engine) {
    return 2000;
  }

  @Override
  public int sealedLength(Curve curve, int plainLength) {
    return plainLength + bytes;
  }

  @Override
  public Offer offer(Group group, SecureRandom random) {
    return Offer.of(new byte[0], (answered, context) -> (header, seq, padded) -> strip(padded));
  }

  @Override
  public Answer answer(Group group, byte[] offered, byte[] context, SecureRandom random) {
    return new Answer(
        new byte[0], (header, seq, payload) -> Arrays.copyOf(payload, payload.length + bytes));
  }

  private byte[] strip(byte[] padded) throws BadInputException {
    if (padded.length < bytes) {
      throw new BadInputException("the packet is shorter than its padding");
    }
    return Arrays.copyOf(padded, padded.length - bytes);
  }
}
