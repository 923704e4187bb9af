package curvecall.crypto.suite;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Group;
import java.security.SecureRandom;

/** Sets up the keys of a call. Its key material is opaque to the handshake. */
public interface KeyExchange {
  /** The client's first step. */
  Offer offer(Group group, SecureRandom random);

  /** The server's step. The context names the call, and both ends must give the same one. */
  Answer answer(Group group, byte[] offered, byte[] context, SecureRandom random)
      throws BadInputException;

  /** The client's half of the exchange. */
  interface Offer {
    byte[] keyMaterial();

    Opener accept(byte[] answered, byte[] context) throws BadInputException;

    static Offer of(byte[] keyMaterial, Acceptor acceptor) {
      return new Offer() {
        @Override
        public byte[] keyMaterial() {
          return keyMaterial;
        }

        @Override
        public Opener accept(byte[] answered, byte[] context) throws BadInputException {
          return acceptor.accept(answered, context);
        }
      };
    }
  }

  /** The client's last step. */
  interface Acceptor {
    Opener accept(byte[] answered, byte[] context) throws BadInputException;
  }

  /** The server's half of the exchange. */
  record Answer(byte[] keyMaterial, Sealer sealer) {}
}
