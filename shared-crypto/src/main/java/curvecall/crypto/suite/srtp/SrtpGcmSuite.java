package curvecall.crypto.suite.srtp;

import curvecall.crypto.BadInputException;
import curvecall.crypto.suite.Algorithms;
import curvecall.crypto.suite.PacketCipher;
import curvecall.crypto.suite.SuiteOptions;
import curvecall.crypto.suite.Unit;
import curvecall.crypto.suite.primitives.Aead;
import curvecall.crypto.suite.primitives.JdkAead;
import curvecall.crypto.suite.symmetric.AeadPacketCipher;
import curvecall.crypto.suite.symmetric.SymmetricSuite;
import java.util.List;

/** SRTP with AEAD_AES_128_GCM. */
public final class SrtpGcmSuite extends SymmetricSuite {

  public SrtpGcmSuite(SuiteOptions options) throws BadInputException {
    super(
        options.name(),
        Unit.PACKET,
        "SRTP with AES-128-GCM (RFC 7714).",
        Algorithms.afterEcdh(
            "HKDF-SHA-256 followed by " + SrtpSuite.KDF, "AES-128-GCM", Algorithms.GCM_TAG),
        JdkAead.TAG_BYTES,
        List.of());
  }

  @Override
  protected PacketCipher keyed(byte[] callSecret) {
    SrtpMaster master = SrtpMaster.from(callSecret, Aead.NONCE_BYTES);
    return new AeadPacketCipher(
        JdkAead.aesGcm(master.cipherKey()), master.sessionSalt(), master.secrets());
  }
}
