package curvecall.crypto.curve.ephemeral;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.util.List;
import java.util.stream.Stream;

/** The discriminant -d, with its Hilbert class polynomial from the constant term up. */
public record Discriminant(int d, List<BigInteger> classPolynomial) {
  /** Written by scripts/ephemeral-table. */
  public static final List<Discriminant> TABLE = load();

  private static List<Discriminant> load() {
    try (InputStream in = Discriminant.class.getResourceAsStream("discriminants.txt")) {
      return new String(in.readAllBytes(), US_ASCII).lines().map(Discriminant::parse).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Discriminant parse(String line) {
    List<BigInteger> numbers = Stream.of(line.split(" ")).map(BigInteger::new).toList();
    return new Discriminant(numbers.get(0).intValueExact(), numbers.subList(1, numbers.size()));
  }
}
