package curvecall.tools;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curves;
import curvecall.crypto.protection.Suites;
import curvecall.crypto.suite.Description;
import curvecall.crypto.suite.Suite;
import curvecall.crypto.suite.SuiteOptions;
import java.util.List;
import java.util.stream.Stream;

/** A suite as the runner reads it. The overhead is on a voice packet, and the first curve. */
record SuiteEntry(
    String name,
    String description,
    boolean usesCurve,
    Description.Library library,
    int overheadBytes,
    String protects,
    String doesNotProtect,
    boolean weak,
    List<String> warnings,
    List<SuiteOptions.Declared> options) {
  private static final int VOICE_BYTES = 160;

  static SuiteEntry of(Suite suite) throws BadInputException {
    return new SuiteEntry(
        suite.name(),
        suite.description().summary(),
        suite.usesCurve(),
        suite.library().orElse(null),
        suite.sealedLength(suite.usesCurve() ? Curves.all().get(0) : null, VOICE_BYTES)
            - VOICE_BYTES,
        suite.promise().protects(),
        suite.promise().doesNotProtect(),
        !suite.weaknesses().isEmpty(),
        Stream.concat(suite.weaknesses().stream(), suite.warnings().stream()).toList(),
        Suites.optionsOf(suite));
  }
}
