package curvecall.crypto.suite.sframe;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.bouncycastle.util.Arrays.concatenate;

import curvecall.crypto.BadInputException;
import curvecall.crypto.suite.PacketCipher;
import curvecall.crypto.suite.primitives.Aead;
import curvecall.crypto.suite.primitives.Hkdf;
import curvecall.crypto.suite.primitives.SaltedNonce;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;

/**
 * RFC 9605 under one key. The counter is the extended sequence number, so a receiver knows which
 * SFrame header to expect and parses none. The RTP header is the metadata.
 */
final class Sframe implements PacketCipher {
  /** Set in a half of the first byte if its other three bits are a length less one, not a value. */
  private static final int EXTENDED = 8;

  private final long keyId;
  private final byte[] baseKey;
  private final Aead aead;
  private final SaltedNonce nonce;

  Sframe(SframeCipher cipher, long keyId, byte[] baseKey) {
    this.keyId = keyId;
    this.baseKey = baseKey;
    aead = cipher.aead(derive(cipher, "SFrame 1.0 Secret key ", cipher.keyBytes));
    byte[] salt = derive(cipher, "SFrame 1.0 Secret salt ", Aead.NONCE_BYTES);
    nonce = new SaltedNonce(salt, Aead.NONCE_BYTES);
  }

  /** Section 4.3. Both numbers are unsigned. */
  static byte[] header(long keyId, long counter) {
    ByteBuffer header = ByteBuffer.allocate(1 + extraBytes(keyId) + extraBytes(counter));
    header.put((byte) (halfByte(keyId) << 4 | halfByte(counter)));
    putExtraBytes(header, keyId);
    putExtraBytes(header, counter);
    return header.array();
  }

  @Override
  public byte[] seal(byte[] metadata, long seq, byte[] payload) {
    byte[] header = header(keyId, seq);
    byte[] sealed =
        aead.seal(nonce.forSframe(seq), concatenate(header, metadata), payload, header.length);
    System.arraycopy(header, 0, sealed, 0, header.length);
    return sealed;
  }

  @Override
  public byte[] open(byte[] metadata, long seq, byte[] sealed) throws BadInputException {
    byte[] header = header(keyId, seq);
    if (sealed.length < header.length
        || !Arrays.equals(header, 0, header.length, sealed, 0, header.length)) {
      throw PacketCipher.rejection();
    }
    return aead.open(nonce.forSframe(seq), concatenate(header, metadata), sealed, header.length);
  }

  @Override
  public Map<String, byte[]> secrets() {
    return Map.of("base_key", baseKey);
  }

  /** Section 4.4.2. */
  private byte[] derive(SframeCipher cipher, String label, int length) {
    ByteBuffer info = ByteBuffer.allocate(label.length() + Long.BYTES + Short.BYTES);
    info.put(label.getBytes(US_ASCII)).putLong(keyId).putShort((short) cipher.id);
    return Hkdf.derive(cipher.hash(), baseKey, info.array(), length);
  }

  private static int extraBytes(long number) {
    return number >>> 3 == 0 ? 0 : Long.BYTES - Long.numberOfLeadingZeros(number) / 8;
  }

  private static int halfByte(long number) {
    int extra = extraBytes(number);
    return extra == 0 ? (int) number : EXTENDED | (extra - 1);
  }

  private static void putExtraBytes(ByteBuffer header, long number) {
    for (int i = extraBytes(number) - 1; i >= 0; i--) {
      header.put((byte) (number >>> (8 * i)));
    }
  }
}
