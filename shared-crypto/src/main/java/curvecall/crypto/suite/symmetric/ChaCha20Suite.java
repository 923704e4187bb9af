package curvecall.crypto.suite.symmetric;

import curvecall.crypto.BadInputException;
import curvecall.crypto.suite.SuiteOptions;
import curvecall.crypto.suite.primitives.Aead;
import curvecall.crypto.suite.primitives.JdkAead;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** RFC 8439's ChaCha20-Poly1305, which phones without AES instructions use. */
public final class ChaCha20Suite extends AeadSuite {
  private static final int KEY_BYTES = 32;

  public ChaCha20Suite(SuiteOptions options) throws BadInputException {
    super(options.name(), "ChaCha20-Poly1305", "Poly1305's 16-byte tag", KEY_BYTES);
  }

  @Override
  Aead aead(byte[] key) {
    return new JdkAead(
        "ChaCha20-Poly1305", new SecretKeySpec(key, "ChaCha20"), IvParameterSpec::new);
  }
}
