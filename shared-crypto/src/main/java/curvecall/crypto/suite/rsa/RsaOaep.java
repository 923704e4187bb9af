package curvecall.crypto.suite.rsa;

import curvecall.crypto.suite.primitives.Jdk;
import java.security.GeneralSecurityException;
import java.security.Key;
import java.security.SecureRandom;
import java.security.spec.MGF1ParameterSpec;
import javax.crypto.Cipher;
import javax.crypto.spec.OAEPParameterSpec;
import javax.crypto.spec.PSource;

/** Wraps short secrets with RSA-OAEP, on SHA-256 throughout. */
final class RsaOaep {
  private static final OAEPParameterSpec SHA_256 =
      new OAEPParameterSpec(
          "SHA-256", "MGF1", MGF1ParameterSpec.SHA256, PSource.PSpecified.DEFAULT);

  private final Cipher cipher = Jdk.must(() -> Cipher.getInstance("RSA/ECB/OAEPPadding"));
  private final Key key;
  private final SecureRandom random;

  /** A public key wraps, and a private one unwraps. */
  RsaOaep(Key key, SecureRandom random) {
    this.key = key;
    this.random = random;
  }

  byte[] wrap(byte[] secret) {
    return Jdk.must(() -> run(Cipher.ENCRYPT_MODE, secret));
  }

  /** Bad padding gives a random secret, so that it cannot be told from a wrong secret. */
  byte[] unwrap(byte[] wrapped, int secretBytes) {
    byte[] standIn = new byte[secretBytes];
    random.nextBytes(standIn);
    try {
      byte[] secret = run(Cipher.DECRYPT_MODE, wrapped);
      return secret.length == secretBytes ? secret : standIn;
    } catch (GeneralSecurityException e) {
      return standIn;
    }
  }

  private byte[] run(int mode, byte[] input) throws GeneralSecurityException {
    cipher.init(mode, key, SHA_256, random);
    return cipher.doFinal(input);
  }
}
