package curvecall.crypto.suite.primitives;

import java.security.GeneralSecurityException;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** The JDK's AES in counter mode, where encrypting and decrypting are the same. */
public final class JdkAesCtr {
  public static final int COUNTER_BYTES = 16;

  private final SecretKeySpec key;
  private final Cipher cipher = Jdk.must(() -> Cipher.getInstance("AES/CTR/NoPadding"));

  public JdkAesCtr(byte[] key) {
    this.key = new SecretKeySpec(key, "AES");
  }

  public void apply(
      byte[] counter, byte[] in, int inOffset, int length, byte[] out, int outOffset) {
    try {
      cipher.init(Cipher.ENCRYPT_MODE, key, new IvParameterSpec(counter));
      cipher.doFinal(in, inOffset, length, out, outOffset);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
