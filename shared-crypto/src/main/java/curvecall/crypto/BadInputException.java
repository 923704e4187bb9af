package curvecall.crypto;

import java.util.regex.Pattern;

/** Input from outside was wrong. The message is one line for the user, and holds no secret. */
public final class BadInputException extends Exception {
  private static final long serialVersionUID = 1;

  /** A message often quotes the input, which may hold line breaks or a terminal's escapes. */
  private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]");

  public BadInputException(String message) {
    // No stack trace: a flood of bad packets must stay cheap.
    super(UNPRINTABLE.matcher(message).replaceAll("?"), null, false, false);
  }
}
