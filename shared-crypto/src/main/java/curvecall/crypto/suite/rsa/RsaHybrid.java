package curvecall.crypto.suite.rsa;

import static org.bouncycastle.util.Arrays.concatenate;

import curvecall.crypto.BadInputException;
import curvecall.crypto.suite.PacketCipher;
import curvecall.crypto.suite.primitives.Jdk;
import java.io.ByteArrayOutputStream;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.security.Signature;
import java.security.SignatureException;
import java.security.interfaces.RSAPrivateKey;
import java.security.interfaces.RSAPublicKey;
import java.util.Arrays;
import java.util.Map;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.bouncycastle.crypto.InvalidCipherTextException;
import org.bouncycastle.crypto.paddings.PKCS7Padding;
import org.bouncycastle.util.Pack;

/**
 * The RSA-AES scheme of the ECIES paper's section 8.3: AES-128-CBC under a fresh key, that key
 * wrapped for the receiver, and the sender's signature over the plaintext and the wrapped key. The
 * signature also covers the call's secret, or anyone could test a guess at the plaintext.
 */
public final class RsaHybrid implements PacketCipher {
  private static final int BLOCK_BYTES = 16;
  private static final int AES_KEY_BYTES = 16;
  private static final IvParameterSpec ZERO_IV = new IvParameterSpec(new byte[BLOCK_BYTES]);

  private final RSAPrivateKey own;
  private final RSAPublicKey peer;
  private final byte[] callSecret;
  private final SecureRandom random;
  private final int rsaBytes;
  private final RsaOaep toPeer;
  private final RsaOaep toUs;
  private final Cipher padded = Jdk.must(() -> Cipher.getInstance("AES/CBC/PKCS5Padding"));
  private final Cipher unpadded = Jdk.must(() -> Cipher.getInstance("AES/CBC/NoPadding"));
  private final Signature signature = Jdk.must(() -> Signature.getInstance("SHA512withRSA"));
  private ByteArrayOutputStream packetKeys; // null unless they are to be logged

  public RsaHybrid(RSAPrivateKey own, RSAPublicKey peer, byte[] callSecret, SecureRandom random) {
    this.own = own;
    this.peer = peer;
    this.callSecret = callSecret;
    this.random = random;
    rsaBytes = own.getModulus().bitLength() / 8;
    toPeer = new RsaOaep(peer, random);
    toUs = new RsaOaep(own, random);
  }

  static int sealedLength(int rsaBytes, int plainLength) {
    return (plainLength / BLOCK_BYTES + 1) * BLOCK_BYTES + 2 * rsaBytes;
  }

  @Override
  public byte[] seal(byte[] header, long seq, byte[] payload) {
    byte[] key = new byte[AES_KEY_BYTES];
    random.nextBytes(key);
    byte[] wrapped = toPeer.wrap(key);
    return Jdk.must(
        () -> {
          padded.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(key, "AES"), ZERO_IV);
          signature.initSign(own);
          cover(header, seq, payload, wrapped);
          return concatenate(padded.doFinal(payload), wrapped, signature.sign());
        });
  }

  /** Checks the signature even after bad RSA or CBC padding, so as not to be a padding oracle. */
  @Override
  public byte[] open(byte[] header, long seq, byte[] sealed) throws BadInputException {
    int length = sealed.length - 2 * rsaBytes;
    if (length < BLOCK_BYTES || length % BLOCK_BYTES != 0) {
      throw PacketCipher.rejection();
    }
    byte[] wrapped = Arrays.copyOfRange(sealed, length, length + rsaBytes);
    SecretKeySpec key = new SecretKeySpec(toUs.unwrap(wrapped, AES_KEY_BYTES), "AES");
    try {
      unpadded.init(Cipher.DECRYPT_MODE, key, ZERO_IV);
      byte[] blocks = unpadded.doFinal(sealed, 0, length);
      int padding = padding(blocks);
      byte[] plain = Arrays.copyOf(blocks, length - padding);
      signature.initVerify(peer);
      cover(header, seq, plain, wrapped);
      if (signature.verify(sealed, length + rsaBytes, rsaBytes) && padding > 0) {
        keep(seq, key);
        return plain;
      }
      throw PacketCipher.rejection();
    } catch (SignatureException e) {
      throw PacketCipher.rejection();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void keepPacketKeys() {
    packetKeys = new ByteArrayOutputStream();
  }

  private void keep(long seq, SecretKeySpec key) {
    if (packetKeys != null) {
      packetKeys.writeBytes(concatenate(Pack.longToBigEndian(seq), key.getEncoded()));
    }
  }

  /** Never the private key, which would open the process's other calls too. */
  @Override
  public Map<String, byte[]> secrets() {
    byte[] kept = packetKeys == null ? new byte[0] : packetKeys.toByteArray();
    return Map.of("packet_keys", kept, "call_secret", callSecret);
  }

  private void cover(byte[] header, long seq, byte[] plain, byte[] wrapped)
      throws SignatureException {
    signature.update(callSecret);
    signature.update(Pack.longToBigEndian(seq));
    signature.update(Pack.intToBigEndian(header.length));
    signature.update(header);
    signature.update(plain);
    signature.update(wrapped);
  }

  /** The padding's length, or 0 if it is malformed. */
  private static int padding(byte[] blocks) {
    try {
      return new PKCS7Padding()
          .padCount(Arrays.copyOfRange(blocks, blocks.length - BLOCK_BYTES, blocks.length));
    } catch (InvalidCipherTextException e) {
      return 0;
    }
  }
}
