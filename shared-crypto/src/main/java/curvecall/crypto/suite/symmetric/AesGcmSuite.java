package curvecall.crypto.suite.symmetric;

import static java.nio.charset.StandardCharsets.US_ASCII;

import curvecall.crypto.BadInputException;
import curvecall.crypto.suite.PacketCipher;
import curvecall.crypto.suite.SuiteOptions;
import curvecall.crypto.suite.primitives.Hkdf;
import curvecall.crypto.suite.primitives.JdkAesGcm;
import org.bouncycastle.crypto.digests.SHA256Digest;

/** The EW256357 paper's AES baseline, in the framing of {@link SrtpGcm}. */
public final class AesGcmSuite extends SymmetricSuite {
  private enum Cipher {
    AES_128(16),
    AES_256(32);

    final int keyBytes;

    Cipher(int keyBytes) {
      this.keyBytes = keyBytes;
    }
  }

  private final Cipher cipher;

  public AesGcmSuite(SuiteOptions options) throws BadInputException {
    this(options.choice("cipher", Cipher.AES_128), options);
  }

  private AesGcmSuite(Cipher cipher, SuiteOptions options) throws BadInputException {
    super(
        options.name(),
        "AES-%d-GCM with one key for the call.".formatted(8 * cipher.keyBytes),
        JdkAesGcm.TAG_BYTES);
    this.cipher = cipher;
  }

  @Override
  protected PacketCipher keyed(byte[] callSecret) {
    return new SrtpGcm(
        derive(callSecret, "key", cipher.keyBytes), derive(callSecret, "salt", SrtpGcm.SALT_BYTES));
  }

  private static byte[] derive(byte[] callSecret, String label, int length) {
    return Hkdf.derive(new SHA256Digest(), callSecret, label.getBytes(US_ASCII), length);
  }
}
