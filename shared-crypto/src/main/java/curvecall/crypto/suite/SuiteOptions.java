package curvecall.crypto.suite;

import curvecall.crypto.BadInputException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.stream.Collectors;

/**
 * The options in a suite's name, such as {@code ecies:point=compressed}. A suite declares an option
 * by reading it, and calls {@link #name} after it has read them all.
 */
public final class SuiteOptions {
  /** An option's valid values and its default, for lists and error messages. */
  public record Declared(String name, String values, String standard) {}

  private final String family;
  private final Map<String, String> given = new LinkedHashMap<>();
  private final List<Declared> declared = new ArrayList<>();
  private final StringBuilder canonical;

  public SuiteOptions(String spelled) throws BadInputException {
    List<String> parts = List.of(spelled.toLowerCase(Locale.ROOT).split(":", -1));
    family = parts.get(0).strip();
    canonical = new StringBuilder(family);
    for (String part : parts.subList(1, parts.size())) {
      String[] pair = part.split("=", 2);
      if (given.put(pair[0].strip(), pair.length == 2 ? pair[1].strip() : "") != null) {
        throw new BadInputException(
            "%s has the option '%s' twice".formatted(family, pair[0].strip()));
      }
    }
  }

  public String family() {
    return family;
  }

  /** A constant is spelled in lower case with dashes, and read with or without them. */
  public <E extends Enum<E>> E choice(String name, E standard) throws BadInputException {
    List<E> choices = List.of(standard.getDeclaringClass().getEnumConstants());
    List<String> labels = choices.stream().map(SuiteOptions::label).toList();
    return choices.get(labels.indexOf(choice(name, labels, label(standard))));
  }

  public String choice(String name, List<String> choices, String standard)
      throws BadInputException {
    String values = String.join(", ", choices);
    String spelled = take(name, values, standard);
    for (String choice : choices) {
      if (undashed(choice).equals(undashed(spelled))) {
        keep(name, choice, standard);
        return choice;
      }
    }
    throw unknownValue(name, spelled, values);
  }

  public int number(String name, int standard, int least, int most) throws BadInputException {
    String values = least + " to " + most;
    String spelled = take(name, values, String.valueOf(standard));
    int value = parse(spelled, least, most).orElseThrow(() -> unknownValue(name, spelled, values));
    keep(name, String.valueOf(value), String.valueOf(standard));
    return value;
  }

  /** A number, or empty for the word that is the default. */
  public OptionalInt numberOr(String name, String word, int least, int most)
      throws BadInputException {
    String values = "%s, %d to %d".formatted(word, least, most);
    String spelled = take(name, values, word);
    if (spelled.equals(word)) {
      return OptionalInt.empty();
    }
    int value = parse(spelled, least, most).orElseThrow(() -> unknownValue(name, spelled, values));
    keep(name, String.valueOf(value), word);
    return OptionalInt.of(value);
  }

  private static OptionalInt parse(String spelled, int least, int most) {
    int value = spelled.matches("[0-9]{1,9}") ? Integer.parseInt(spelled) : -1;
    return value < least || value > most ? OptionalInt.empty() : OptionalInt.of(value);
  }

  /** The canonical name, with only the non-default options. Refuses any option not yet read. */
  public String name() throws BadInputException {
    if (!given.isEmpty()) {
      String valid = declared.stream().map(Declared::name).collect(Collectors.joining(", "));
      throw new BadInputException(
          "%s has no option '%s'. Valid: %s"
              .formatted(
                  family,
                  given.keySet().iterator().next(),
                  valid.isEmpty() ? "no options" : valid));
    }
    return canonical.toString();
  }

  public List<Declared> declared() {
    return declared;
  }

  public static String label(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  private static String undashed(String value) {
    return value.replaceAll("[-_.]", "");
  }

  private String take(String name, String values, String standard) {
    declared.add(new Declared(name, values, standard));
    return Objects.requireNonNullElse(given.remove(name), standard);
  }

  private void keep(String name, String value, String standard) {
    if (!value.equals(standard)) {
      canonical.append(':').append(name).append('=').append(value);
    }
  }

  private BadInputException unknownValue(String name, String spelled, String values) {
    return new BadInputException(
        "%s has no %s '%s'. Valid: %s".formatted(family, name, spelled, values));
  }
}
