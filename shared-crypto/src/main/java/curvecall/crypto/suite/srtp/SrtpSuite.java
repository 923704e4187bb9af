package curvecall.crypto.suite.srtp;

import curvecall.crypto.BadInputException;
import curvecall.crypto.suite.Algorithms;
import curvecall.crypto.suite.PacketCipher;
import curvecall.crypto.suite.SuiteOptions;
import curvecall.crypto.suite.Unit;
import curvecall.crypto.suite.symmetric.SymmetricSuite;
import java.util.List;

/** SRTP with its default cipher, AES_CM_128_HMAC_SHA1_80. */
public final class SrtpSuite extends SymmetricSuite {

  static final String KDF = "SRTP's AES-CM key derivation";
  static final String CIPHER = "AES-128 in counter mode";
  static final String MAC = Algorithms.tagged("HMAC-SHA-1", SrtpCm.TAG_BYTES);

  public SrtpSuite(SuiteOptions options) throws BadInputException {
    super(
        options.name(),
        Unit.PACKET,
        "SRTP (RFC 3711): AES-128 in counter mode, HMAC-SHA-1 cut to 80 bits.",
        Algorithms.afterEcdh("HKDF-SHA-256 followed by " + KDF, CIPHER, MAC),
        SrtpCm.TAG_BYTES,
        List.of());
  }

  @Override
  protected PacketCipher keyed(byte[] callSecret) {
    return new SrtpCm(SrtpMaster.from(callSecret, SrtpCm.SALT_BYTES));
  }
}
