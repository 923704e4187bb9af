package curvecall.crypto.protection;

import curvecall.crypto.BadInputException;
import curvecall.crypto.plugin.Plugins;
import curvecall.crypto.suite.Forwarding;
import curvecall.crypto.suite.Suite;
import curvecall.crypto.suite.SuiteOptions;
import curvecall.crypto.suite.baseline.NoneSuite;
import curvecall.crypto.suite.baseline.PaddingSuite;
import curvecall.crypto.suite.ecies.EciesSuite;
import curvecall.crypto.suite.hpke.HpkeSuite;
import curvecall.crypto.suite.rsa.RsaAesSuite;
import curvecall.crypto.suite.sframe.SframeSuite;
import curvecall.crypto.suite.srtp.DtlsSrtpSuite;
import curvecall.crypto.suite.srtp.SrtpGcmSuite;
import curvecall.crypto.suite.srtp.SrtpSuite;
import curvecall.crypto.suite.stack.StackedSuite;
import curvecall.crypto.suite.symmetric.AesGcmSuite;
import curvecall.crypto.suite.symmetric.ChaCha20Suite;
import curvecall.crypto.suite.symmetric.PluginSuite;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** The registered suites. */
public final class Suites {
  private interface Family {
    Suite with(SuiteOptions options) throws BadInputException;
  }

  private static final Map<String, Family> FAMILIES = new LinkedHashMap<>();

  static {
    FAMILIES.put("ecies", EciesSuite::new);
    FAMILIES.put("aes-gcm", AesGcmSuite::new);
    FAMILIES.put("chacha20", ChaCha20Suite::new);
    FAMILIES.put("srtp", SrtpSuite::new);
    FAMILIES.put("srtp-gcm", SrtpGcmSuite::new);
    FAMILIES.put("dtls-srtp", DtlsSrtpSuite::new);
    FAMILIES.put("sframe", SframeSuite::new);
    FAMILIES.put("hpke", HpkeSuite::new);
    FAMILIES.put("rsa-aes", RsaAesSuite::new);
    FAMILIES.put("padding", PaddingSuite::new);
    FAMILIES.put("none", NoneSuite::new);
  }

  private Suites() {}

  /** Each with its standard options. */
  public static List<Suite> all() throws BadInputException {
    List<Suite> suites = new ArrayList<>();
    for (String family : FAMILIES.keySet()) {
      suites.add(named(family));
    }
    return suites;
  }

  public static Suite named(String spelled) throws BadInputException {
    List<Suite> layers = new ArrayList<>();
    for (String layer : spelled.split(Pattern.quote(StackedSuite.JOINT), -1)) {
      layers.add(
          Plugins.isReference(layer)
              ? PluginSuite.of(Plugins.named(layer))
              : create(new SuiteOptions(layer)));
    }
    return layers.size() == 1 ? layers.get(0) : stack(spelled, layers);
  }

  /** A user's cipher takes whichever layer is left. Of two, the first is the inner one. */
  private static Suite stack(String spelled, List<Suite> layers) throws BadInputException {
    List<Suite> inner = new ArrayList<>(layers.stream().filter(Suites::isEndToEnd).toList());
    List<Suite> outer = new ArrayList<>(layers.stream().filter(Suites::isSrtp).toList());
    for (Suite layer : layers) {
      if (layer instanceof PluginSuite own && inner.isEmpty()) {
        inner.add(own.endToEnd());
      } else if (layer instanceof PluginSuite) {
        outer.add(layer);
      }
    }
    if (layers.size() != 2 || inner.size() != 1 || outer.size() != 1) {
      throw new BadInputException(
          "%s cannot be stacked: join one end-to-end suite (%s) with one SRTP (%s)"
              .formatted(
                  Plugins.withoutDigests(spelled),
                  names(Suites::isEndToEnd),
                  names(Suites::isSrtp)));
    }
    return new StackedSuite(inner.get(0), outer.get(0));
  }

  private static boolean isEndToEnd(Suite suite) {
    return suite.forwarding() != Forwarding.HOP_BY_HOP && suite.description().algorithms() != null;
  }

  private static boolean isSrtp(Suite suite) {
    return suite instanceof SrtpSuite
        || suite instanceof SrtpGcmSuite
        || suite instanceof DtlsSrtpSuite;
  }

  private static String names(Predicate<Suite> wanted) throws BadInputException {
    return String.join(", ", all().stream().filter(wanted).map(Suite::name).toList());
  }

  public static List<SuiteOptions.Declared> optionsOf(Suite suite) throws BadInputException {
    List<SuiteOptions.Declared> declared = new ArrayList<>();
    for (Suite layer : suite.layers()) {
      if (layer instanceof PluginSuite) {
        continue;
      }
      SuiteOptions options = new SuiteOptions(layer.name());
      create(options);
      declared.addAll(options.declared());
    }
    return declared;
  }

  private static Suite create(SuiteOptions options) throws BadInputException {
    if (!FAMILIES.containsKey(options.family())) {
      throw new BadInputException(
          "unknown suite '%s'. Valid: %s"
              .formatted(options.family(), String.join(", ", FAMILIES.keySet())));
    }
    return FAMILIES.get(options.family()).with(options);
  }
}
