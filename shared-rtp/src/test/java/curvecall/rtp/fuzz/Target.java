package curvecall.rtp.fuzz;

import curvecall.crypto.BadInputException;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** A parser, and what must hold whatever it is given. */
interface Target {
  static Map<String, Target> all() {
    return Map.of(
        "rtp", new RtpTarget(),
        "frames", new FramesTarget(),
        "jpeg-file", new JpegFileTarget(),
        "control", new ControlTarget(),
        "suite", new SuiteTarget());
  }

  /** Good inputs, to start from. */
  List<byte[]> seeds() throws BadInputException, IOException;

  void parse(byte[] input) throws BadInputException, IOException;

  /** Returns whether the input was taken. The only other way out is a refusal of one line. */
  default boolean check(byte[] input) throws IOException {
    try {
      parse(input);
      return true;
    } catch (BadInputException e) {
      require(e.getMessage().lines().count() == 1, "a refusal is one line");
      return false;
    }
  }

  static void require(boolean holds, String promise) {
    if (!holds) {
      throw new AssertionError(promise);
    }
  }
}
