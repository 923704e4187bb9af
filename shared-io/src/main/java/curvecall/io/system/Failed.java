package curvecall.io.system;

import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.exc.ValueInstantiationException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletionException;

/** Why a process or a call failed: a code for the runner, and one line for the user. */
public record Failed(Code code, String message) implements Event {
  /** Java gives the system's text for ENOSPC, but not its number. The runner sets the locale. */
  private static final String NO_SPACE = "No space left on device";

  public enum Code {
    NO_ANSWER,
    DISK_FULL,
    OTHER
  }

  /** The peer was silent for too long, at any point of a call: the link may have lost it all. */
  public static final class NoAnswerException extends IOException {
    private static final long serialVersionUID = 1;

    public NoAnswerException(String message) {
      super(message);
    }
  }

  /** If the cause is a bug, this also prints its stack trace to standard error. */
  public static Failed of(Throwable thrown) {
    if (thrown instanceof CompletionException
        || thrown instanceof UncheckedIOException
        || thrown instanceof ValueInstantiationException) {
      return of(thrown.getCause());
    }
    if (thrown instanceof JsonMappingException badOrder) {
      return new Failed(Code.OTHER, "a bad order: " + badOrder.getOriginalMessage());
    }
    boolean bug = thrown instanceof RuntimeException || thrown instanceof Error;
    if (bug) {
      thrown.printStackTrace();
    }
    String message = bug || thrown.getMessage() == null ? thrown.toString() : thrown.getMessage();
    if (thrown instanceof NoAnswerException) {
      return new Failed(Code.NO_ANSWER, message);
    }
    return new Failed(message.contains(NO_SPACE) ? Code.DISK_FULL : Code.OTHER, message);
  }
}
