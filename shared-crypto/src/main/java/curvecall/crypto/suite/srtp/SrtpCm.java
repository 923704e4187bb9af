package curvecall.crypto.suite.srtp;

import curvecall.crypto.BadInputException;
import curvecall.crypto.suite.PacketCipher;
import curvecall.crypto.suite.primitives.JdkAesCtr;
import curvecall.crypto.suite.primitives.SaltedNonce;
import curvecall.crypto.suite.primitives.TruncatedHmac;
import java.nio.ByteBuffer;
import java.util.Map;

/** RFC 3711's AES_CM_128_HMAC_SHA1_80. The extended sequence number is its packet index. */
final class SrtpCm implements PacketCipher {
  static final int SALT_BYTES = 14;
  static final int TAG_BYTES = 10;

  private final SrtpMaster master;
  private final JdkAesCtr aes;
  private final TruncatedHmac hmac;
  private final SaltedNonce counter;
  private final ByteBuffer rollovers = ByteBuffer.allocate(Integer.BYTES);

  SrtpCm(SrtpMaster master) {
    this.master = master;
    aes = new JdkAesCtr(master.cipherKey());
    hmac = new TruncatedHmac("HmacSHA1", master.authenticationKey(), TAG_BYTES);
    counter = new SaltedNonce(master.sessionSalt(), JdkAesCtr.COUNTER_BYTES);
  }

  @Override
  public byte[] seal(byte[] header, long seq, byte[] payload) {
    byte[] sealed = new byte[payload.length + TAG_BYTES];
    aes.apply(counter.forSrtp(header, seq), payload, 0, payload.length, sealed, 0);
    authenticate(header, seq, sealed);
    hmac.writeTag(sealed);
    return sealed;
  }

  @Override
  public byte[] open(byte[] header, long seq, byte[] sealed) throws BadInputException {
    if (sealed.length < TAG_BYTES) {
      throw PacketCipher.rejection();
    }
    authenticate(header, seq, sealed);
    hmac.checkTag(sealed);
    byte[] plain = new byte[sealed.length - TAG_BYTES];
    aes.apply(counter.forSrtp(header, seq), sealed, 0, plain.length, plain, 0);
    return plain;
  }

  @Override
  public Map<String, byte[]> secrets() {
    return master.secrets();
  }

  /** The header has the low 16 bits of the index, and the rollover counter the rest. */
  private void authenticate(byte[] header, long seq, byte[] sealed) {
    hmac.update(header);
    hmac.update(sealed, 0, sealed.length - TAG_BYTES);
    hmac.update(rollovers.putInt(0, (int) (seq >>> 16)).array());
  }
}
