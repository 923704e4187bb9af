package curvecall.crypto.curve.ephemeral;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.math.BigInteger;
import org.bouncycastle.crypto.digests.SHA512Digest;

/**
 * The candidates of one seed, in order: u stays, v is firstV + 2 step, and each step tries the
 * whole table. Both are odd, which makes p and the orders odd.
 */
public record Walk(BigInteger u, BigInteger firstV, boolean twistSecure) {
  private static final int U_RANDOM_BITS = 126;
  private static final int V_RANDOM_BITS = 121;

  /**
   * |u| is in [1.5, 1.75) 2^128 and v in [1, 2) 2^121, so that d v^2 < 0.38 2^256 for d up to 1555.
   * Then p is in (0.56, 0.87) 2^256, and it and both orders have 256 bits however long the walk.
   */
  static Walk from(byte[] seed, boolean twistSecure) {
    byte[] label = ("curvecall " + EphemeralCurves.name(twistSecure) + "\0").getBytes(US_ASCII);
    SHA512Digest digest = new SHA512Digest();
    digest.update(label, 0, label.length);
    digest.update(seed, 0, seed.length);
    byte[] hash = new byte[digest.getDigestSize()];
    digest.doFinal(hash, 0);
    BigInteger u = leadingBits(hash, 0, U_RANDOM_BITS).setBit(128).setBit(127).setBit(0);
    BigInteger v = leadingBits(hash, 16, V_RANDOM_BITS).setBit(V_RANDOM_BITS).setBit(0);
    return new Walk(hash[32] < 0 ? u.negate() : u, v, twistSecure);
  }

  private static BigInteger leadingBits(byte[] hash, int offset, int bits) {
    return new BigInteger(1, hash, offset, 16).shiftRight(128 - bits);
  }

  public BigInteger v(long step) {
    return firstV.add(BigInteger.valueOf(2 * step));
  }

  Candidate candidate(long step, Discriminant discriminant) {
    BigInteger dvv = v(step).pow(2).multiply(BigInteger.valueOf(discriminant.d()));
    return new Candidate(discriminant, u, u.pow(2).add(dvv).shiftRight(2));
  }

  /**
   * Four times each number that must be prime is (u + offset)^2 + d v^2: p, the order, and perhaps
   * the twist's order.
   */
  int[] offsets() {
    return twistSecure ? new int[] {0, -2, 2} : new int[] {0, -2};
  }
}
