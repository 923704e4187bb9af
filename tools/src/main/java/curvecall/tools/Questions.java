package curvecall.tools;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.CurvePem;
import curvecall.crypto.curve.Curves;
import curvecall.crypto.engine.Engine;
import curvecall.crypto.keys.KeyFiles;
import curvecall.crypto.plugin.Plugins;
import curvecall.crypto.protection.Suites;
import curvecall.tools.plugin.EngineCheck;
import curvecall.tools.plugin.PluginEntry;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.Map;

/**
 * Answers the runner until its input closes, so that a command starts Java only once. A question is
 * a line of JSON: a list of its name and its arguments, with any bytes in base 64.
 */
final class Questions {
  private static final ObjectMapper JSON =
      new ObjectMapper().setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);

  private Questions() {}

  static void answerAll() throws IOException {
    var lines = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = lines.readLine(); line != null; line = lines.readLine()) {
      try {
        print(Map.of("answer", answer(JSON.readTree(line))));
      } catch (BadInputException e) {
        print(Map.of("refusal", e.getMessage()));
      }
    }
  }

  static void print(Object value) throws IOException {
    System.out.writeBytes(JSON.writeValueAsBytes(value));
    System.out.println();
  }

  private static Object answer(JsonNode question) throws IOException, BadInputException {
    JsonNode first = question.path(1);
    JsonNode second = question.path(2);
    return switch (question.path(0).asText()) {
      case "host" -> Host.describe(Engine::evidentObstacle);
      case "host-with-engines-loaded" -> Host.describe(Engine::obstacle);
      case "suite" -> SuiteEntry.of(Suites.named(first.asText()));
      case "check-plugin" -> PluginEntry.checked(Plugins.withDigest(first.asText()));
      case "check-engine" ->
          EngineCheck.passes(Plugins.withDigest(first.asText()), Curves.resolve(second.asText()));
      case "read-curves" -> CurveCommands.read(first.asText(), second.binaryValue());
      case "write-curve" -> CurvePem.write(Curves.resolve(first.asText()));
      case "describe-natively" -> CurveCommands.describeNatively(Curves.resolve(first.asText()));
      case "browser-keys" -> BrowserKeys.fresh(Curves.resolve(first.asText()));
      case "ephemeral" -> CurveCommands.ephemeral(first.binaryValue(), second.asBoolean());
      case "keygen" -> KeyCommands.keygen(Curves.resolve(first.asText()));
      case "holds-key" -> KeyFiles.holdsKey(first.binaryValue());
      case "fit" -> PacketCommands.fit(JSON.treeToValue(first, PacketCommands.Call.class));
      case "cut-jpeg" -> PacketCommands.cutJpeg(Path.of(first.asText()), second.asInt());
      default -> throw new IllegalArgumentException(question.path(0).asText());
    };
  }
}
