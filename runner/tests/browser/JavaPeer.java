import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.curve.Curves;
import curvecall.crypto.engine.Engine;
import curvecall.crypto.group.Group;
import curvecall.crypto.group.Scalar;
import curvecall.crypto.protection.Suites;
import curvecall.crypto.suite.KeyExchange;
import curvecall.crypto.suite.Opener;
import curvecall.crypto.suite.Sealer;
import curvecall.tools.BrowserKeys;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.Map;
import java.util.Scanner;

/** Both ends of one of our suites, for test_ciphers.py. It answers each line of JSON with one. */
final class JavaPeer {
  private static final ObjectMapper JSON =
      new ObjectMapper().setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);

  private static Sealer sealer;
  private static Opener opener;

  public static void main(String[] args) throws Exception {
    for (Scanner lines = new Scanner(System.in); lines.hasNextLine(); ) {
      Object answer = answer(JSON.readTree(lines.nextLine()));
      System.out.println(JSON.writeValueAsString(Map.of("answer", answer)));
    }
  }

  private static Object answer(JsonNode question) throws Exception {
    String name = question.get(0).asText();
    if (name.equals("agree")) {
      return agree(question.get(1).asText(), Curves.resolve(question.get(2).asText()));
    }
    byte[] header = question.get(1).binaryValue();
    long seq = question.get(2).asLong();
    byte[] rest = question.get(3).binaryValue();
    return name.equals("seal") ? sealer.seal(header, seq, rest) : opener.open(header, seq, rest);
  }

  /** Runs the suite's own key exchange, and gives its keys under the names of a spec. */
  private static Map<String, Object> agree(String layer, Curve curve) throws BadInputException {
    KeyExchange suite = Suites.named(layer);
    Group group = Engine.NATIVE.group(curve);
    SecureRandom random = new SecureRandom();
    byte[] context = new byte[1];
    KeyExchange.Offer offer = suite.offer(group, random);
    KeyExchange.Answer answer = suite.answer(group, offer.keyMaterial(), context, random);
    sealer = answer.sealer();
    opener = offer.accept(answer.keyMaterial(), context);
    Map<String, Object> keys = new HashMap<>(opener.secrets());
    if (layer.equals("ecies")) {
      BrowserKeys pair = BrowserKeys.of(curve, Scalar.of(curve, (byte[]) keys.get("private_key")));
      keys.put("public_key", pair.publicKey());
      keys.put("private_key", pair.privateKey());
    }
    return keys;
  }
}
