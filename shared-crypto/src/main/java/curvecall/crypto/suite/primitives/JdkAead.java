package curvecall.crypto.suite.primitives;

import curvecall.crypto.BadInputException;
import curvecall.crypto.suite.PacketCipher;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.spec.AlgorithmParameterSpec;
import java.util.function.Function;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * One of the JDK's AEAD ciphers, with a 16-byte tag. Unlike Bouncy Castle's, they use the
 * processor's cryptographic instructions.
 */
public final class JdkAead implements Aead {
  public static final int TAG_BYTES = 16;

  private final String transformation;
  private final SecretKeySpec key;
  private final Function<byte[], AlgorithmParameterSpec> parametersOfNonce;
  private Cipher cipher;

  /** The arguments are those of {@link Cipher#getInstance} and {@link Cipher#init}. */
  public JdkAead(
      String transformation,
      SecretKeySpec key,
      Function<byte[], AlgorithmParameterSpec> parametersOfNonce) {
    this.transformation = transformation;
    this.key = key;
    this.parametersOfNonce = parametersOfNonce;
    cipher = Jdk.must(() -> Cipher.getInstance(transformation));
  }

  public static JdkAead aesGcm(byte[] key) {
    return new JdkAead(
        "AES/GCM/NoPadding",
        new SecretKeySpec(key, "AES"),
        nonce -> new GCMParameterSpec(8 * TAG_BYTES, nonce));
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
    try {
      cipher.init(mode, key, parametersOfNonce.apply(nonce));
    } catch (InvalidKeyException e) {
      if (mode == Cipher.ENCRYPT_MODE) {
        throw e;
      }
      // Some of JDK 17's ciphers refuse the same nonce twice running, even to decrypt. But a real
      // packet must still open after a forged one with its number, and a new cipher allows that.
      cipher = Cipher.getInstance(transformation);
      cipher.init(mode, key, parametersOfNonce.apply(nonce));
    }
    cipher.updateAAD(associated);
  }
}
