package curvecall.rtp.handshake;

import curvecall.crypto.BadInputException;
import curvecall.crypto.Sha256;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Locale;
import org.bouncycastle.util.Bytes;

/**
 * One end's share of an ephemeral curve's seed. Each end commits to its share before it sees the
 * other's, so neither can steer the curve.
 */
final class SeedExchange {
  static final int BYTES = 32;

  /** Part of a commitment, so that one end cannot pass off the other's as its own. */
  enum Role {
    CLIENT,
    SERVER
  }

  private final Role role;
  private final long nonce;
  private final byte[] share = new byte[BYTES];

  SeedExchange(Role role, long nonce, SecureRandom random) {
    this.role = role;
    this.nonce = nonce;
    random.nextBytes(share);
  }

  byte[] commitment() {
    return commitment(role, share);
  }

  byte[] share() {
    return share.clone();
  }

  /** The XOR of the shares. */
  byte[] seed(byte[] peerCommitment, byte[] peerShare) throws BadInputException {
    Role peer = role == Role.CLIENT ? Role.SERVER : Role.CLIENT;
    if (peerShare.length != BYTES
        || !MessageDigest.isEqual(peerCommitment, commitment(peer, peerShare))) {
      throw new BadInputException(
          "the %s's seed does not match its commitment"
              .formatted(peer.name().toLowerCase(Locale.ROOT)));
    }
    byte[] seed = share();
    Bytes.xorTo(BYTES, peerShare, seed);
    return seed;
  }

  private byte[] commitment(Role of, byte[] committed) {
    ByteBuffer text = ByteBuffer.allocate(1 + Long.BYTES + BYTES);
    text.put((byte) (of == Role.CLIENT ? 0 : 1)).putLong(nonce).put(committed);
    return Sha256.of(text.array());
  }
}
