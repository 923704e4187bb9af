package curvecall.crypto.protection;

import curvecall.crypto.BadInputException;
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
import curvecall.crypto.suite.symmetric.AesGcmSuite;
import curvecall.crypto.suite.symmetric.ChaCha20Suite;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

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
    return create(new SuiteOptions(spelled));
  }

  public static List<SuiteOptions.Declared> optionsOf(Suite suite) throws BadInputException {
    SuiteOptions options = new SuiteOptions(suite.name());
    create(options);
    return options.declared();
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
