package curvecall.crypto.suite.primitives;

import java.security.GeneralSecurityException;

/** For calls to the JDK's cryptography that can fail only through a bug of ours. */
public final class Jdk {
  public interface Step<T> {
    T run() throws GeneralSecurityException;
  }

  private Jdk() {}

  public static <T> T must(Step<T> step) {
    try {
      return step.run();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
