package curvecall.calls;

import static curvecall.calls.MemoryCalls.isMedia;
import static curvecall.calls.MemoryCalls.json;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import curvecall.crypto.BadInputException;
import curvecall.crypto.protection.Protection;
import curvecall.crypto.protection.Suites;
import curvecall.crypto.suite.Description.Promise;
import curvecall.io.media.PacketFiles;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What the suites say of leaked keys, beside what such keys do. */
class PromisesTest {
  @TempDir Path folder;

  private static Promise promiseOf(String suite) throws BadInputException {
    return Suites.named(suite).description().promise();
  }

  static Stream<String> encrypting() throws BadInputException {
    return Suites.all().stream()
        .filter(suite -> suite.description().promise().authenticates())
        .map(suite -> suite.name().replace("rsa-aes", "rsa-aes:bits=1024"));
  }

  @ParameterizedTest
  @MethodSource("encrypting")
  void twoCallsOfOneProcessShareNoLoggedKey(String suite) throws Exception {
    MemoryCalls calls = new MemoryCalls(folder);
    calls.offerSound(Protection.named(suite, "P-256", "generic"), 2);
    JsonNode first = json(calls.call().folder().resolve("keys.json")).get("keys");
    String second = json(calls.call().folder().resolve("keys.json")).get("keys").toString();
    assertFalse(first.isEmpty());
    first.forEach(key -> assertFalse(second.contains(key.asText())));
  }

  @Test
  void theLoggedKeysOfRsaAesDecryptEachPacket() throws Exception {
    MemoryCalls calls = new MemoryCalls(folder);
    calls.offerSound(Protection.named("rsa-aes:bits=1024", "P-256", "generic"), 3);
    List<byte[]> packets = new ArrayList<>();
    calls.network.tap = (datagram, from, to) -> !isMedia(datagram) || packets.add(datagram);
    String logged =
        json(calls.call().folder().resolve("keys.json")).at("/keys/packet_keys").asText();
    ByteBuffer keys = ByteBuffer.wrap(HexFormat.of().parseHex(logged));
    for (int i = 0; i < 3; i++) {
      byte[] packet = packets.get(i);
      assertEquals(ByteBuffer.wrap(packet).getShort(2), (short) keys.getLong());
      byte[] key = new byte[16];
      keys.get(key);
      Cipher aes = Cipher.getInstance("AES/CBC/PKCS5Padding");
      aes.init(
          Cipher.DECRYPT_MODE, new SecretKeySpec(key, "AES"), new IvParameterSpec(new byte[16]));
      assertArrayEquals(
          PacketFiles.sound(3).get(i).packets().get(0).payload(),
          aes.doFinal(packet, 12, packet.length - 12 - 2 * 128));
    }
  }

  @Test
  void postQuantumOptionsAreNamedAndPromiseNoMoreThanTheirSignaturesAllow() throws Exception {
    assertTrue(promiseOf("hpke").doesNotProtect().contains("unless with kem=ml-kem-768 or x-wing"));
    assertTrue(promiseOf("dtls-srtp").doesNotProtect().contains("group=x25519-mlkem768"));
    assertFalse(promiseOf("hpke:kem=ml-kem-768").doesNotProtect().contains("quantum"));
    var dtls = Suites.named("dtls-srtp:version=1.3:group=x25519-mlkem768").description();
    assertTrue(dtls.algorithms().toString().contains("ECDSA"));
    assertTrue(dtls.promise().doesNotProtect().contains("quantum computer that breaks ECDSA"));
  }
}
