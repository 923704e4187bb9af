package curvecall.crypto.suite.sframe;

import static curvecall.crypto.Vectors.assertSealsAndOpens;
import static curvecall.crypto.Vectors.bytes;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.fasterxml.jackson.databind.JsonNode;
import curvecall.crypto.Vectors;
import org.junit.jupiter.api.Test;

/** The vectors of RFC 9605. */
class SframeTest {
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
      assertSealsAndOpens(
          sframe, metadata, number(vector, "ctr"), bytes(vector, "pt"), bytes(vector, "ct"));
    }
  }

  private static long number(JsonNode vector, String field) {
    return vector.get(field).bigIntegerValue().longValue();
  }
}
