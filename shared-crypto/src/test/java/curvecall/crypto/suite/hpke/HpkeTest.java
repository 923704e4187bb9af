package curvecall.crypto.suite.hpke;

import static curvecall.crypto.Vectors.bytes;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.bouncycastle.util.Arrays.concatenate;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.fasterxml.jackson.databind.JsonNode;
import curvecall.crypto.Vectors;
import curvecall.crypto.suite.primitives.JdkAead;
import java.util.HexFormat;
import org.bouncycastle.crypto.AsymmetricCipherKeyPair;
import org.bouncycastle.crypto.digests.SHA256Digest;
import org.bouncycastle.crypto.generators.HKDFBytesGenerator;
import org.bouncycastle.crypto.params.HKDFParameters;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The vectors of RFC 9180 and of X-Wing. */
class HpkeTest {
  private static final byte[] EMPTY = new byte[0];

  @ParameterizedTest
  @CsvSource({"0, X25519", "2, P256"})
  void hpke(int index, Hpke.Kem kem) throws Exception {
    JsonNode vector = Vectors.load("hpke-rfc9180-base.json").get(index);
    Hpke hpke = Hpke.inBaseMode(kem);
    AsymmetricCipherKeyPair own =
        hpke.library().deserializePrivateKey(bytes(vector, "skRm"), bytes(vector, "pkRm"));
    byte[] sealed = concatenate(bytes(vector, "enc"), bytes(vector, "ct"));
    assertArrayEquals(
        bytes(vector, "pt"), hpke.open(own, bytes(vector, "info"), bytes(vector, "aad"), sealed));
  }

  /** X-Wing's vectors end at the shared secret, so RFC 9180's key schedule is written out here. */
  @Test
  void xWingInPskMode() throws Exception {
    byte[] psk = "thirty-two bytes known to a pair".getBytes(US_ASCII);
    Hpke hpke = Hpke.inPskMode(Hpke.Kem.X_WING, psk);
    JsonNode vectors = Vectors.load("xwing.json");
    assertEquals(3, vectors.size());
    for (JsonNode vector : vectors) {
      AsymmetricCipherKeyPair own = hpke.library().deserializePrivateKey(bytes(vector, "sk"), null);
      assertArrayEquals(bytes(vector, "pk"), hpke.library().serializePublicKey(own.getPublic()));
      byte[] context =
          concatenate(
              new byte[] {1},
              extract(EMPTY, "psk_id_hash", "curvecall".getBytes(US_ASCII)),
              extract(EMPTY, "info_hash", EMPTY));
      byte[] secret = extract(bytes(vector, "ss"), "secret", psk);
      byte[] ciphertext =
          JdkAead.aesGcm(expand(secret, "key", context, 16))
              .seal(expand(secret, "base_nonce", context, 12), EMPTY, psk, 0);
      assertArrayEquals(
          psk, hpke.open(own, EMPTY, EMPTY, concatenate(bytes(vector, "ct"), ciphertext)));
    }
  }

  private static byte[] labelled(String label, byte[] data) {
    byte[] ids = HexFormat.of().parseHex("647a00010001");
    return concatenate("HPKE-v1HPKE".getBytes(US_ASCII), ids, label.getBytes(US_ASCII), data);
  }

  private static byte[] extract(byte[] salt, String label, byte[] secret) {
    return new HKDFBytesGenerator(new SHA256Digest())
        .extractPRK(salt.length == 0 ? null : salt, labelled(label, secret));
  }

  private static byte[] expand(byte[] secret, String label, byte[] context, int length) {
    HKDFBytesGenerator hkdf = new HKDFBytesGenerator(new SHA256Digest());
    byte[] info = concatenate(new byte[] {0, (byte) length}, labelled(label, context));
    hkdf.init(HKDFParameters.skipExtractParameters(secret, info));
    byte[] derived = new byte[length];
    hkdf.generateBytes(derived, 0, length);
    return derived;
  }
}
