package curvecall.crypto.suite.symmetric;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import curvecall.crypto.BadInputException;
import curvecall.crypto.suite.SuiteOptions;
import java.util.HexFormat;
import org.bouncycastle.crypto.digests.SHA256Digest;
import org.bouncycastle.crypto.generators.HKDFBytesGenerator;
import org.bouncycastle.crypto.modes.ChaCha20Poly1305;
import org.bouncycastle.crypto.params.AEADParameters;
import org.bouncycastle.crypto.params.HKDFParameters;
import org.bouncycastle.crypto.params.KeyParameter;
import org.junit.jupiter.api.Test;

class ChaCha20SuiteTest {
  private static final byte[] CALL_SECRET = "thirty-two bytes of call secret.".getBytes(US_ASCII);
  private static final byte[] HEADER = hex("8000f17b" + "8041f8d3" + "5501a0b2");
  private static final long SEQ = 0x0102_0304_f17bL;
  private static final byte[] PAYLOAD = "a packet's payload".getBytes(US_ASCII);

  /** RFC 8439, section 2.8.2. */
  @Test
  void sealsAndOpensThePublishedVector() throws Exception {
    byte[] key = hex("808182838485868788898a8b8c8d8e8f909192939495969798999a9b9c9d9e9f");
    byte[] nonce = hex("07000000" + "4041424344454647");
    byte[] associated = hex("50515253c0c1c2c3c4c5c6c7");
    byte[] plain =
        ("Ladies and Gentlemen of the class of '99: If I could offer you only one tip for "
                + "the future, sunscreen would be it.")
            .getBytes(US_ASCII);
    String ciphertext =
        "d31a8d34648e60db7b86afbc53ef7ec2a4aded51296e08fea9e2b5a736ee62d6"
            + "3dbea45e8ca9671282fafb69da92728b1a71de0a9e060b2905d6a5b67ecd3b36"
            + "92ddbd7f2d778b8c9803aee328091b58fab324e4fad675945585808b4831d7bc"
            + "3ff4def08e4b7a9de576d26586cec64b6116";
    byte[] sealed = hex(ciphertext + "1ae10b594f09e26a7e902ecbd0600691");

    assertArrayEquals(sealed, suite().aead(key).seal(nonce, associated, plain, 0));
    assertArrayEquals(plain, suite().aead(key).open(nonce, associated, sealed, 0));
  }

  /** The key, the salt and the nonce are made here as the manual says, with none of our code. */
  @Test
  void bouncyCastleOpensASealedPacket() throws Exception {
    byte[] sealed = suite().keyed(CALL_SECRET).seal(HEADER, SEQ, PAYLOAD);

    // RFC 7714, section 8.1: two zero bytes, the SSRC, the rollover counter, the sequence number.
    byte[] nonce = hex("0000" + "5501a0b2" + "01020304" + "f17b");
    byte[] salt = derived("salt", nonce.length);
    for (int i = 0; i < nonce.length; i++) {
      nonce[i] ^= salt[i];
    }
    ChaCha20Poly1305 theirs = new ChaCha20Poly1305();
    theirs.init(
        false, new AEADParameters(new KeyParameter(derived("key", 32)), 128, nonce, HEADER));
    byte[] opened = new byte[theirs.getOutputSize(sealed.length)];
    theirs.doFinal(opened, theirs.processBytes(sealed, 0, sealed.length, opened, 0));

    assertArrayEquals(PAYLOAD, opened);
  }

  private static ChaCha20Suite suite() throws BadInputException {
    return new ChaCha20Suite(new SuiteOptions("chacha20"));
  }

  private static byte[] derived(String info, int length) {
    HKDFBytesGenerator hkdf = new HKDFBytesGenerator(new SHA256Digest());
    hkdf.init(new HKDFParameters(CALL_SECRET, null, info.getBytes(US_ASCII)));
    byte[] bytes = new byte[length];
    hkdf.generateBytes(bytes, 0, length);
    return bytes;
  }

  private static byte[] hex(String digits) {
    return HexFormat.of().parseHex(digits);
  }
}
