package curvecall.bench.workload;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import curvecall.bench.arithmetic.Arithmetic;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.curve.Curves;
import curvecall.crypto.engine.Engine;
import curvecall.crypto.protection.Protection;
import curvecall.crypto.protection.Suites;
import curvecall.crypto.suite.Suite;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WorkloadTest {
  @Test
  @Tag("slow")
  void everyWorkloadRuns() throws Exception {
    Curve curve = Curves.named("P-256");
    for (String operation : Workload.OPERATIONS) {
      List<String> engines =
          new ArrayList<>(
              Workload.ON_PACKETS.contains(operation)
                  ? List.of(Peers.BC_STOCK)
                  : Peers.having(operation, curve));
      engines.addAll(List.of("tuned", "bc-custom"));
      Stream.of(Engine.NATIVE, Engine.AWS_LC)
          .filter(engine -> engine.obstacle().isEmpty() && !Workload.IN_STEPS.contains(operation))
          .forEach(engine -> engines.add(engine.label()));
      for (String engine : engines) {
        Workload workload =
            Workload.of(operation, "ecies", "P-256", engine, Workload.lengths(operation).get(0));
        for (int input : new int[] {0, Workload.INPUTS - 1}) {
          Object result = workload.run(input);
          switch (operation) {
            case "ecdsa-verify" -> assertEquals(true, result);
            case "seal" -> assertEquals(305, ((byte[]) result).length);
            case "open" -> assertArrayEquals(new byte[160], (byte[]) result);
            default -> assertNotNull(result);
          }
        }
      }
    }
  }

  @Test
  @Tag("slow")
  void everySuiteThatIsTimedOnceOpensItsPackets() throws Exception {
    for (Suite suite : Suites.all()) {
      if (suite.curveUse() != Suite.CurveUse.EVERY_PACKET) {
        Workload open = Workload.of("open", suite.name(), "none", "none", 160);
        assertArrayEquals(new byte[160], (byte[]) open.run(Workload.INPUTS - 1));
      }
    }
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(strings = {"srtp", "srtp-gcm"})
  void jitsiMakesTheSamePacketsAsWeDo(String suite) throws Exception {
    Protection.BothEnds call =
        PacketWorkloads.protection(Suites.named(suite), "none", "none")
            .bothEnds(new SecureRandom());
    Workload seal = JitsiSrtp.workload("seal", suite, call.opener().secrets(), 160);
    Workload open = JitsiSrtp.workload("open", suite, call.opener().secrets(), 160);
    for (int i = 0; i < 2 * Workload.INPUTS; i++) {
      int seq = i % Workload.INPUTS;
      assertArrayEquals(
          call.sealer().seal(PacketWorkloads.header(seq), seq, new byte[160]),
          ((JitsiSrtp.Buffer) seal.run(seq)).bytesFrom(PacketWorkloads.HEADER_BYTES));
      assertArrayEquals(
          new byte[160],
          ((JitsiSrtp.Buffer) open.run(seq)).bytesFrom(PacketWorkloads.HEADER_BYTES));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"tuned", "bc-custom", "generic"})
  void verifiesTheSignaturesOfRfc6979(String engine) throws Exception {
    Path file = Path.of("../../../shared/vectors/ecdsa-rfc6979.json");
    if (!"true".equals(System.getenv("CI"))) {
      Assumptions.assumeTrue(Files.exists(file), file + " is missing");
    }
    JsonNode vectors = new ObjectMapper().readTree(file.toFile()).get("P-256");
    byte[] key =
        HexFormat.of().parseHex("04" + vectors.get("Ux").asText() + vectors.get("Uy").asText());
    Ecdsa ecdsa =
        new Ecdsa(Arithmetic.of(Engine.named(engine), Curves.named("P-256")), new SecureRandom());
    int accepted = 0;
    for (JsonNode each : vectors.get("signatures")) {
      var signature =
          new Ecdsa.Signature(
              new BigInteger(each.get("r").asText(), 16),
              new BigInteger(each.get("s").asText(), 16));
      boolean valid = ecdsa.verify(key, each.get("message").asText().getBytes(US_ASCII), signature);
      // The others are over other hashes, and so must fail.
      assertEquals(each.get("hash").asText().replace("-", "").equalsIgnoreCase("SHA256"), valid);
      accepted += valid ? 1 : 0;
    }
    assertEquals(2, accepted);
  }
}
