package curvecall.crypto.suite.srtp;

import static curvecall.crypto.Vectors.assertSealsAndOpens;
import static curvecall.crypto.Vectors.bytes;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import com.fasterxml.jackson.databind.JsonNode;
import curvecall.crypto.BadInputException;
import curvecall.crypto.Vectors;
import curvecall.crypto.suite.PacketCipher;
import curvecall.crypto.suite.primitives.JdkAead;
import curvecall.crypto.suite.primitives.JdkAesCtr;
import curvecall.crypto.suite.primitives.SaltedNonce;
import curvecall.crypto.suite.symmetric.AeadPacketCipher;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The vectors of RFC 3711 and RFC 7714. */
class SrtpTest {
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
        new AeadPacketCipher(
            JdkAead.aesGcm(master(gcm).cipherKey()),
            master(gcm).sessionSalt(),
            master(gcm).secrets()));
    for (String name :
        List.of("rfc7714_16_1_1_aead_aes_128_gcm", "rfc7714_16_2_1_aead_aes_256_gcm")) {
      JsonNode vector = srtp(name);
      assertSrtp(
          vector,
          new AeadPacketCipher(
              JdkAead.aesGcm(bytes(vector, "session_key")),
              bytes(vector, "session_salt"),
              Map.of()));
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
    assertSealsAndOpens(
        cipher,
        Arrays.copyOf(rtp, 12),
        ByteBuffer.wrap(rtp).getChar(2),
        Arrays.copyOfRange(rtp, 12, rtp.length),
        Arrays.copyOfRange(srtp, 12, srtp.length));
  }
}
