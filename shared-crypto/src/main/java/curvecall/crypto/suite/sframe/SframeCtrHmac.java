package curvecall.crypto.suite.sframe;

import curvecall.crypto.BadInputException;
import curvecall.crypto.suite.PacketCipher;
import curvecall.crypto.suite.primitives.Aead;
import curvecall.crypto.suite.primitives.JdkAesCtr;
import curvecall.crypto.suite.primitives.TruncatedHmac;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** RFC 9605's section 4.5.1: AES-128 in counter mode, then HMAC-SHA-256. */
final class SframeCtrHmac implements Aead {
  private static final int AES_KEY_BYTES = 16;

  private final JdkAesCtr aes;
  private final TruncatedHmac hmac;
  private final int tagBytes;
  private final ByteBuffer lengths = ByteBuffer.allocate(3 * Long.BYTES);

  SframeCtrHmac(byte[] key, int tagBytes) {
    this.tagBytes = tagBytes;
    aes = new JdkAesCtr(Arrays.copyOf(key, AES_KEY_BYTES));
    byte[] macKey = Arrays.copyOfRange(key, AES_KEY_BYTES, key.length);
    hmac = new TruncatedHmac("HmacSHA256", macKey, tagBytes);
  }

  @Override
  public byte[] seal(byte[] nonce, byte[] associated, byte[] plain, int offset) {
    byte[] sealed = new byte[offset + plain.length + tagBytes];
    aes.apply(counter(nonce), plain, 0, plain.length, sealed, offset);
    authenticate(nonce, associated, sealed, offset, plain.length);
    hmac.writeTag(sealed);
    return sealed;
  }

  @Override
  public byte[] open(byte[] nonce, byte[] associated, byte[] sealed, int offset)
      throws BadInputException {
    int length = sealed.length - offset - tagBytes;
    if (length < 0) {
      throw PacketCipher.rejection();
    }
    authenticate(nonce, associated, sealed, offset, length);
    hmac.checkTag(sealed);
    byte[] plain = new byte[length];
    aes.apply(counter(nonce), sealed, offset, length, plain, 0);
    return plain;
  }

  private void authenticate(
      byte[] nonce, byte[] associated, byte[] sealed, int offset, int length) {
    hmac.update(
        lengths.clear().putLong(associated.length).putLong(length).putLong(tagBytes).array());
    hmac.update(nonce);
    hmac.update(associated);
    hmac.update(sealed, offset, length);
  }

  private static byte[] counter(byte[] nonce) {
    return Arrays.copyOf(nonce, JdkAesCtr.COUNTER_BYTES);
  }
}
