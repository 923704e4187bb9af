package curvecall.crypto.suite.hpke;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.bouncycastle.util.Arrays.concatenate;

import curvecall.crypto.BadInputException;
import curvecall.crypto.suite.PacketCipher;
import curvecall.crypto.suite.SuiteOptions;
import java.util.Arrays;
import org.bouncycastle.crypto.AsymmetricCipherKeyPair;
import org.bouncycastle.crypto.InvalidCipherTextException;
import org.bouncycastle.crypto.hpke.HPKE;
import org.bouncycastle.crypto.params.AsymmetricKeyParameter;

/**
 * Bouncy Castle's single-shot HPKE (RFC 9180) with HKDF-SHA-256 and AES-128-GCM. A message is the
 * encapsulated key, then the ciphertext.
 */
record Hpke(Hpke.Kem kem, HPKE library, byte[] psk, byte[] pskId) {
  private static final int TAG_BYTES = 16;
  private static final byte[] PSK_ID = "curvecall".getBytes(US_ASCII);

  /** The values of the option {@code kem}. */
  enum Kem {
    P256(HPKE.kem_P256_SHA256, 65, 65),
    X25519(HPKE.kem_X25519_SHA256, 32, 32),
    ML_KEM_768(HPKE.kem_ML_KEM_768, 1184, 1088),
    X_WING(HPKE.kem_X_WING, 1216, 1120);

    final short id;
    final int publicKeyBytes;
    final int encapsulationBytes;

    Kem(short id, int publicKeyBytes, int encapsulationBytes) {
      this.id = id;
      this.publicKeyBytes = publicKeyBytes;
      this.encapsulationBytes = encapsulationBytes;
    }

    int sealedLength(int plainLength) {
      return encapsulationBytes + plainLength + TAG_BYTES;
    }
  }

  private Hpke(Kem kem, byte mode, byte[] psk, byte[] pskId) {
    this(kem, new HPKE(mode, kem.id, HPKE.kdf_HKDF_SHA256, HPKE.aead_AES_GCM128), psk, pskId);
  }

  static Hpke inBaseMode(Kem kem) {
    return new Hpke(kem, HPKE.mode_base, null, null);
  }

  static Hpke inPskMode(Kem kem, byte[] psk) {
    return new Hpke(kem, HPKE.mode_psk, psk, PSK_ID);
  }

  /** Bouncy Castle refuses a bad key, here or when it is first used, with unchecked exceptions. */
  AsymmetricKeyParameter publicKey(byte[] encoded) throws BadInputException {
    if (encoded.length != kem.publicKeyBytes) {
      throw invalidKey();
    }
    try {
      return library.deserializePublicKey(encoded);
    } catch (IllegalArgumentException e) {
      throw invalidKey();
    }
  }

  byte[] seal(AsymmetricKeyParameter to, byte[] info, byte[] associated, byte[] plain)
      throws BadInputException {
    try {
      byte[][] parts = library.seal(to, info, associated, plain, psk, pskId, null);
      return concatenate(parts[1], parts[0]);
    } catch (InvalidCipherTextException | IllegalArgumentException | IllegalStateException e) {
      throw invalidKey();
    }
  }

  byte[] open(AsymmetricCipherKeyPair own, byte[] info, byte[] associated, byte[] sealed)
      throws BadInputException {
    if (sealed.length < kem.sealedLength(0)) {
      throw PacketCipher.rejection();
    }
    byte[] encapsulation = Arrays.copyOf(sealed, kem.encapsulationBytes);
    byte[] ciphertext = Arrays.copyOfRange(sealed, kem.encapsulationBytes, sealed.length);
    try {
      return library.open(encapsulation, own, info, associated, ciphertext, psk, pskId, null);
    } catch (InvalidCipherTextException | IllegalArgumentException | IllegalStateException e) {
      throw PacketCipher.rejection();
    }
  }

  private BadInputException invalidKey() {
    return new BadInputException("not a valid " + SuiteOptions.label(kem) + " public key");
  }
}
