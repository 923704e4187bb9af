package curvecall.crypto.suite.symmetric;

import curvecall.crypto.BadInputException;
import curvecall.crypto.suite.Algorithms;
import curvecall.crypto.suite.SuiteOptions;
import curvecall.crypto.suite.primitives.Aead;
import curvecall.crypto.suite.primitives.JdkAead;

/** The AES baseline of the EW256357 paper. */
public final class AesGcmSuite extends AeadSuite {
  private enum Cipher {
    AES_128,
    AES_256
  }

  public AesGcmSuite(SuiteOptions options) throws BadInputException {
    this(options.choice("cipher", Cipher.AES_128) == Cipher.AES_128 ? 128 : 256, options.name());
  }

  private AesGcmSuite(int keyBits, String name) {
    super(name, "AES-%d-GCM".formatted(keyBits), Algorithms.GCM_TAG, keyBits / 8);
  }

  @Override
  Aead aead(byte[] key) {
    return JdkAead.aesGcm(key);
  }
}
