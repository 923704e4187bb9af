package curvecall.crypto.suite.primitives;

import curvecall.crypto.BadInputException;
import curvecall.crypto.suite.PacketCipher;
import java.security.GeneralSecurityException;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** The JDK's AES-GCM, which unlike Bouncy Castle's runs on the processor's own instructions. */
public final class JdkAesGcm implements Aead {
  public static final int TAG_BYTES = 16;

  private final SecretKeySpec key;
  private final Cipher cipher = Jdk.must(() -> Cipher.getInstance("AES/GCM/NoPadding"));

  public JdkAesGcm(byte[] key) {
    this.key = new SecretKeySpec(key, "AES");
  }

  @Override
  public byte[] seal(byte[] nonce, byte[] associated, byte[] plain, int offset) {
    byte[] sealed = new byte[offset + plain.length + TAG_BYTES];
    try {
      start(Cipher.ENCRYPT_MODE, nonce, associated);
      cipher.doFinal(plain, 0, plain.length, sealed, offset);
      return sealed;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public byte[] open(byte[] nonce, byte[] associated, byte[] sealed, int offset)
      throws BadInputException {
    if (sealed.length - offset < TAG_BYTES) {
      throw PacketCipher.rejection();
    }
    byte[] plain = new byte[sealed.length - offset - TAG_BYTES];
    try {
      start(Cipher.DECRYPT_MODE, nonce, associated);
      cipher.doFinal(sealed, offset, sealed.length - offset, plain, 0);
      return plain;
    } catch (AEADBadTagException e) {
      throw PacketCipher.rejection();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private void start(int mode, byte[] nonce, byte[] associated) throws GeneralSecurityException {
    cipher.init(mode, key, new GCMParameterSpec(8 * TAG_BYTES, nonce));
    cipher.updateAAD(associated);
  }
}
