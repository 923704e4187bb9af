package curvecall.crypto.suite;

import curvecall.crypto.BadInputException;

/** Symmetric keys, which serve either end of a call. An instance belongs to one thread. */
public interface PacketCipher extends Sealer, Opener {
  /** The one answer to every bad packet, whichever check it failed. */
  static BadInputException rejection() {
    return new BadInputException("the packet is not authentic");
  }
}
