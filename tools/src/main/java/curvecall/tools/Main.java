package curvecall.tools;

import curvecall.crypto.BadInputException;
import java.io.IOException;

/** The Java half of the {@code curvecall} command, which owns the help text and calls this. */
public final class Main {
  private static final int BAD_INPUT = 2;

  private Main() {}

  public static void main(String[] args) throws IOException {
    try {
      switch (args[0]) {
        case "answer" -> Questions.answerAll();
        case "catalogue" -> Questions.print(Catalogue.describe());
        case "encrypt" -> KeyCommands.encrypt(args[1], Boolean.parseBoolean(args[2]));
        case "decrypt" -> KeyCommands.decrypt(args[1], Boolean.parseBoolean(args[2]));
        default -> throw new IllegalArgumentException(args[0]);
      }
    } catch (BadInputException e) {
      System.err.println(e.getMessage());
      System.exit(BAD_INPUT);
    }
    System.out.flush();
  }
}
