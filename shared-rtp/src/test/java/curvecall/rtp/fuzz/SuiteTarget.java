package curvecall.rtp.fuzz;

import static curvecall.rtp.fuzz.Target.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import curvecall.crypto.BadInputException;
import curvecall.crypto.protection.Suites;
import curvecall.crypto.suite.Suite;
import curvecall.crypto.suite.SuiteOptions;
import java.util.ArrayList;
import java.util.List;

/** A suite's name must mean that suite again, since the results and the other end go by it. */
final class SuiteTarget implements Target {
  @Override
  public List<byte[]> seeds() throws BadInputException {
    List<String> spellings = new ArrayList<>();
    for (Suite suite : Suites.all()) {
      spellings.add(suite.name());
      for (SuiteOptions.Declared option : Suites.optionsOf(suite)) {
        for (String value : option.values().split(", | to ", -1)) {
          spellings.add(suite.name() + ":" + option.name() + "=" + value);
        }
      }
    }
    return spellings.stream().map(spelled -> spelled.getBytes(UTF_8)).toList();
  }

  @Override
  public void parse(byte[] input) throws BadInputException {
    Suite suite = Suites.named(new String(input, UTF_8));
    try {
      Suite again = Suites.named(suite.name());
      require(again.name().equals(suite.name()), "a name is its own spelling");
      require(again.description().equals(suite.description()), "a name keeps the options");
      require(
          again.description().weaknesses().equals(suite.description().weaknesses()),
          "a name keeps the weaknesses");
    } catch (BadInputException e) {
      throw new AssertionError("a suite's own name was refused", e);
    }
  }
}
