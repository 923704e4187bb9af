package curvecall.io.system;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.cfg.EnumFeature;
import java.io.IOException;
import java.nio.file.Path;

/** The JSON of orders, events and summaries, whose names are in snake case. */
public final class Json {
  private static final PropertyNamingStrategies.SnakeCaseStrategy NAMES =
      new PropertyNamingStrategies.SnakeCaseStrategy();
  private static final ObjectMapper MAPPER =
      new ObjectMapper()
          .setPropertyNamingStrategy(NAMES)
          .configure(EnumFeature.WRITE_ENUMS_TO_LOWERCASE, true)
          .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .setDefaultSetterInfo(JsonSetter.Value.construct(Nulls.FAIL, Nulls.FAIL));

  private record Line(String event, @JsonUnwrapped Event fields) {}

  private Json() {}

  public static void write(Path file, Object value) throws IOException {
    MAPPER.writerWithDefaultPrettyPrinter().writeValue(file.toFile(), value);
  }

  /** Refuses unknown and missing fields, and null unless a field has {@link Nulls#SET}. */
  public static <T> T parse(String order, Class<T> type) throws IOException {
    return MAPPER.readValue(order, type);
  }

  static String line(Event event) throws IOException {
    return MAPPER.writeValueAsString(
        new Line(NAMES.translate(event.getClass().getSimpleName()), event));
  }
}
