package curvecall.crypto.suite;

import curvecall.crypto.BadInputException;

/** What is sealed at one go: each packet, or a whole frame, which is then cut into packets. */
public enum Unit {
  PACKET,
  FRAME;

  public static Unit read(SuiteOptions options) throws BadInputException {
    return options.choice("unit", PACKET);
  }

  public String label() {
    return SuiteOptions.label(this);
  }
}
