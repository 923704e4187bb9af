package curvecall.crypto.suite;

import static curvecall.crypto.Vectors.bytes;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.bouncycastle.util.Arrays.concatenate;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.fasterxml.jackson.databind.JsonNode;
import curvecall.crypto.BadInputException;
import curvecall.crypto.Vectors;
import curvecall.crypto.protection.Suites;
import curvecall.crypto.suite.hpke.Hpke;
import curvecall.crypto.suite.primitives.JdkAesCtr;
import curvecall.crypto.suite.primitives.JdkAesGcm;
import curvecall.crypto.suite.primitives.SaltedNonce;
import curvecall.crypto.suite.rsa.RsaKeys;
import curvecall.crypto.suite.sframe.Sframe;
import curvecall.crypto.suite.sframe.SframeCipher;
import curvecall.crypto.suite.srtp.SrtpCm;
import curvecall.crypto.suite.srtp.SrtpMaster;
import curvecall.crypto.suite.symmetric.SrtpGcm;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.bouncycastle.crypto.AsymmetricCipherKeyPair;
import org.bouncycastle.crypto.digests.SHA256Digest;
import org.bouncycastle.crypto.generators.HKDFBytesGenerator;
import org.bouncycastle.crypto.params.HKDFParameters;
import org.bouncycastle.util.BigIntegers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The published answers for SRTP, SFrame, HPKE and the RSA hybrid. */
class SuiteVectorsTest {
  private static final byte[] EMPTY = new byte[0];

  @Test
  void srtpKeystream() throws Exception {
    JsonNode vector = srtp("rfc3711_b2_aes_cm_keystream");
    byte[] counter = new SaltedNonce(bytes(vector, "session_salt"), 16).forSrtp(new byte[12], 0);
    assertArrayEquals(bytes(vector, "iv"), counter);
    byte[] stream = new byte[16 * 65_282];
    new JdkAesCtr(bytes(vector, "session_key")).apply(counter, stream, 0, stream.length, stream, 0);
    for (JsonNode block : vector.get("blocks")) {
      int at = 16 * block.get("index").asInt();
      assertArrayEquals(bytes(block, "keystream"), Arrays.copyOfRange(stream, at, at + 16));
    }
  }

  @Test
  void srtpKeyDerivation() throws Exception {
    JsonNode vector = srtp("rfc3711_b3_key_derivation");
    assertArrayEquals(bytes(vector, "cipher_key"), master(vector).cipherKey());
    assertArrayEquals(bytes(vector, "cipher_salt"), master(vector).sessionSalt());
    assertArrayEquals(bytes(vector, "auth_key_first_20_bytes"), master(vector).authenticationKey());
  }

  @Test
  void srtpPackets() throws Exception {
    JsonNode counterMode = srtp("packet_aes_cm_128_hmac_sha1_80");
    assertSrtp(counterMode, new SrtpCm(master(counterMode)));
    JsonNode gcm = srtp("packet_aead_aes_128_gcm");
    assertSrtp(
        gcm,
        new SrtpGcm(master(gcm).cipherKey(), master(gcm).sessionSalt(), master(gcm).secrets()));
    for (String name :
        List.of("rfc7714_16_1_1_aead_aes_128_gcm", "rfc7714_16_2_1_aead_aes_256_gcm")) {
      JsonNode vector = srtp(name);
      assertSrtp(vector, new SrtpGcm(bytes(vector, "session_key"), bytes(vector, "session_salt")));
    }
  }

  @Test
  void sframeHeaders() throws Exception {
    JsonNode vectors = Vectors.load("sframe-rfc9605.json").get("header");
    assertEquals(289, vectors.size());
    for (JsonNode vector : vectors) {
      assertArrayEquals(
          bytes(vector, "encoded"), Sframe.header(number(vector, "kid"), number(vector, "ctr")));
    }
  }

  @Test
  void sframePackets() throws Exception {
    JsonNode vectors = Vectors.load("sframe-rfc9605.json").get("sframe");
    for (SframeCipher cipher : SframeCipher.values()) {
      JsonNode vector = vectors.get(cipher.id - 1);
      Sframe sframe = new Sframe(cipher, number(vector, "kid"), bytes(vector, "base_key"));
      byte[] metadata = bytes(vector, "metadata");
      assertBothWays(
          sframe, metadata, number(vector, "ctr"), bytes(vector, "pt"), bytes(vector, "ct"));
    }
  }

  @ParameterizedTest
  @CsvSource({"0, X25519", "2, P256"})
  void hpke(int index, Hpke.Kem kem) throws Exception {
    JsonNode vector = Vectors.load("hpke-rfc9180-base.json").get(index);
    Hpke hpke = Hpke.inBaseMode(kem);
    AsymmetricCipherKeyPair own =
        hpke.keys().deserializePrivateKey(bytes(vector, "skRm"), bytes(vector, "pkRm"));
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
      AsymmetricCipherKeyPair own = hpke.keys().deserializePrivateKey(bytes(vector, "sk"), null);
      assertArrayEquals(bytes(vector, "pk"), hpke.keys().serializePublicKey(own.getPublic()));
      byte[] context =
          concatenate(
              new byte[] {1},
              extract(EMPTY, "psk_id_hash", "curvecall".getBytes(US_ASCII)),
              extract(EMPTY, "info_hash", EMPTY));
      byte[] secret = extract(bytes(vector, "ss"), "secret", psk);
      byte[] ciphertext =
          new JdkAesGcm(expand(secret, "key", context, 16))
              .seal(expand(secret, "base_nonce", context, 12), EMPTY, psk, 0);
      assertArrayEquals(
          psk, hpke.open(own, EMPTY, EMPTY, concatenate(bytes(vector, "ct"), ciphertext)));
    }
  }

  /** The conformance test shows that real packets have the stated length. */
  @ParameterizedTest
  @CsvSource({"1024, 1296", "2048, 1552", "3072, 1808", "7680, 2960", "15360, 4880"})
  void rsaSizesOfTable11(int bits, int length) throws Exception {
    Suite suite = Suites.named("rsa-aes:bits=" + bits);
    assertEquals(length, suite.sealedLength(null, 1024));
    assertEquals(bits < 2048, !suite.warnings().isEmpty());
  }

  @Test
  void anRsaModulusMustHaveItsLengthAndNoSmallFactor() throws Exception {
    BigInteger n = RsaKeys.generate(1024, Vectors.seeded(1)).getModulus();
    assertEquals(n, RsaKeys.decodePublic(BigIntegers.asUnsignedByteArray(n), 1024).getModulus());
    BigInteger multipleOf101 =
        n.subtract(n.mod(BigInteger.valueOf(202))).add(BigInteger.valueOf(101));
    for (BigInteger bad : List.of(n.clearBit(0), n.clearBit(1023), multipleOf101)) {
      byte[] encoded = BigIntegers.asUnsignedByteArray(128, bad);
      assertThrows(BadInputException.class, () -> RsaKeys.decodePublic(encoded, 1024));
    }
  }

  private static JsonNode srtp(String name) throws Exception {
    return Vectors.load("srtp-known-answers.json").get(name);
  }

  private static SrtpMaster master(JsonNode vector) {
    return new SrtpMaster(bytes(vector, "master_key"), bytes(vector, "master_salt"));
  }

  private static void assertSrtp(JsonNode vector, PacketCipher cipher) throws BadInputException {
    byte[] rtp = bytes(vector, "rtp");
    byte[] srtp = bytes(vector, "srtp");
    assertBothWays(
        cipher,
        Arrays.copyOf(rtp, 12),
        ByteBuffer.wrap(rtp).getChar(2),
        Arrays.copyOfRange(rtp, 12, rtp.length),
        Arrays.copyOfRange(srtp, 12, srtp.length));
  }

  private static void assertBothWays(
      PacketCipher cipher, byte[] header, long seq, byte[] plain, byte[] sealed)
      throws BadInputException {
    assertArrayEquals(sealed, cipher.seal(header, seq, plain));
    assertArrayEquals(plain, cipher.open(header, seq, sealed));
  }

  private static long number(JsonNode vector, String field) {
    return vector.get(field).bigIntegerValue().longValue();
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
