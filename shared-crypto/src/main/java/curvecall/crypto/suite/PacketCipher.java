package curvecall.crypto.suite;

import curvecall.crypto.BadInputException;

/** A sealer and an opener under the same keys. Not thread-safe. */
public interface PacketCipher extends Sealer, Opener {
  /** The same for every failed check, so that it tells a forger nothing. */
  static BadInputException rejection() {
    return new BadInputException("the packet is not authentic");
  }
}
