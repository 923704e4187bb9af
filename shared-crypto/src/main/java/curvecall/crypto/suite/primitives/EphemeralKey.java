package curvecall.crypto.suite.primitives;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Group;
import curvecall.crypto.curve.Scalar;
import java.security.SecureRandom;
import java.util.Arrays;
import org.bouncycastle.crypto.digests.SHA256Digest;

/** One end's fresh key pair in a call's ECDHE. */
public record EphemeralKey(Group group, Scalar secret, byte[] publicPoint) {
  static final int CALL_SECRET_BYTES = 32;

  public static EphemeralKey generate(Group group, SecureRandom random) {
    Scalar secret = Scalar.source(group.curve(), random).get();
    return new EphemeralKey(group, secret, group.multiplyBase(secret));
  }

  /** HKDF-SHA-256 of the shared x coordinate, with the call's context as its info. */
  public byte[] callSecret(byte[] peerPoint, byte[] context) throws BadInputException {
    byte[] x =
        Arrays.copyOfRange(group.multiply(secret, peerPoint), 1, 1 + group.curve().fieldBytes());
    return Hkdf.derive(new SHA256Digest(), x, context, CALL_SECRET_BYTES);
  }
}
