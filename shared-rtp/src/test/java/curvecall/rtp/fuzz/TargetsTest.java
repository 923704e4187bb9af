package curvecall.rtp.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import curvecall.crypto.protection.Suites;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The fuzzer's own checks, on seeded damage to good inputs. */
class TargetsTest {
  private static final byte[] TELLING_BYTES = {0, 1, -1, -128, '\n', ':', '=', ' '};

  static Set<String> names() {
    return new TreeSet<>(Target.all().keySet());
  }

  @Tag("slow")
  @ParameterizedTest
  @MethodSource("names")
  void damagedInputIsRefusedInOneLineOrKeepsEveryPromise(String name) throws Exception {
    Target target = Target.all().get(name);
    List<byte[]> seeds = target.seeds();
    Random random = new Random(1);
    int taken = 0;
    for (int i = 0; i < 5000; i++) {
      byte[] seed = seeds.get(random.nextInt(seeds.size()));
      int cut = random.nextInt(4) == 0 ? random.nextInt(seed.length) : 0;
      byte[] input = Arrays.copyOf(seed, seed.length - cut);
      for (int changes = random.nextInt(4); changes > 0; changes--) {
        int telling = TELLING_BYTES[random.nextInt(TELLING_BYTES.length)];
        input[random.nextInt(input.length)] =
            (byte) (random.nextBoolean() ? telling : random.nextInt());
      }
      taken += target.check(input) ? 1 : 0;
    }
    assertTrue(taken > 500, "too few inputs reached the promises");
  }

  @Test
  void optionsInAnyOrderCaseAndSpacingKeepTheirMeaning() throws Exception {
    Target target = Target.all().get("suite");
    List<String> options =
        target.seeds().stream()
            .map(seed -> new String(seed, UTF_8))
            .filter(spelled -> spelled.startsWith("ecies:"))
            .map(spelled -> spelled.substring("ecies".length()))
            .toList();
    Random random = new Random(2);
    int taken = 0;
    for (int i = 0; i < 1000; i++) {
      List<String> chosen = new ArrayList<>();
      random.ints(3, 0, options.size()).forEach(index -> chosen.add(options.get(index)));
      String plain = "ecies" + String.join("", chosen);
      if (target.check(plain.getBytes(UTF_8))) {
        Collections.shuffle(chosen, random);
        String other = " ECIES" + String.join(" ", chosen).replace("=", " = ");
        assertEquals(
            Suites.named(plain).name(), Suites.named(other.toUpperCase(Locale.ROOT)).name());
        taken++;
      }
    }
    assertTrue(taken > 300, "too few spellings were valid");
  }

  @ParameterizedTest
  @ValueSource(strings = {"ec\nies", "ecies:a\rb=1", "ecies:tag=1\n2", "none:a\nb:a\nb"})
  void aLineBreakInASuiteStaysOutOfItsRefusal(String spelled) throws Exception {
    assertFalse(Target.all().get("suite").check(spelled.getBytes(UTF_8)));
  }
}
