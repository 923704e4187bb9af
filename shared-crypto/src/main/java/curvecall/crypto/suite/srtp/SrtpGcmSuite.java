package curvecall.crypto.suite.srtp;

import curvecall.crypto.BadInputException;
import curvecall.crypto.suite.PacketCipher;
import curvecall.crypto.suite.SuiteOptions;
import curvecall.crypto.suite.primitives.JdkAesGcm;
import curvecall.crypto.suite.symmetric.SrtpGcm;
import curvecall.crypto.suite.symmetric.SymmetricSuite;

/** SRTP with AEAD_AES_128_GCM. */
public final class SrtpGcmSuite extends SymmetricSuite {

  public SrtpGcmSuite(SuiteOptions options) throws BadInputException {
    super(options.name(), "SRTP with AES-128-GCM (RFC 7714).", JdkAesGcm.TAG_BYTES);
  }

  @Override
  protected PacketCipher keyed(byte[] callSecret) {
    SrtpMaster master = SrtpMaster.from(callSecret, SrtpGcm.SALT_BYTES);
    return new SrtpGcm(master.cipherKey(), master.sessionSalt(), master.secrets());
  }
}
