package curvecall.crypto.suite.primitives;

import curvecall.crypto.BadInputException;
import curvecall.crypto.suite.PacketCipher;
import java.security.GeneralSecurityException;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.bouncycastle.util.Arrays;

/** The JDK's HMAC, cut short, as the last bytes of a packet. */
public final class TruncatedHmac {
  private final Mac mac;
  private final int tagBytes;

  public TruncatedHmac(String algorithm, byte[] key, int tagBytes) {
    this.tagBytes = tagBytes;
    try {
      mac = Mac.getInstance(algorithm);
      mac.init(new SecretKeySpec(key, algorithm));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  public void update(byte[] bytes) {
    mac.update(bytes);
  }

  public void update(byte[] bytes, int offset, int length) {
    mac.update(bytes, offset, length);
  }

  public void writeTag(byte[] sealed) {
    System.arraycopy(mac.doFinal(), 0, sealed, sealed.length - tagBytes, tagBytes);
  }

  public void checkTag(byte[] sealed) throws BadInputException {
    if (!Arrays.constantTimeAreEqual(
        tagBytes, mac.doFinal(), 0, sealed, sealed.length - tagBytes)) {
      throw PacketCipher.rejection();
    }
  }
}
