package curvecall.io.system;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ControlPipeTest {
  record Order(String listenHost, int port, @JsonSetter(nulls = Nulls.SET) Integer totalCalls) {}

  record CallEnded(Address farEnd, Failed.Code failureCode) implements Event {}

  @Test
  void eventsAreFlatLinesInSnakeCase() throws IOException {
    List<String> lines = new ArrayList<>();
    ControlPipe pipe = new ControlPipe(line -> lines.add(line.replace('"', '\'')));
    pipe.send(new Event.Busy());
    pipe.send(new Event.Ready(null));
    pipe.send(new CallEnded(new Address("h", 1), Failed.Code.NO_ANSWER));
    assertEquals(
        List.of(
            "{'event':'busy'}",
            "{'event':'ready','port':null}",
            "{'event':'call_ended','far_end':{'host':'h','port':1},'failure_code':'no_answer'}"),
        lines);
  }

  private static Order parse(String fields) throws IOException {
    return Json.parse("{" + fields.replace('\'', '"') + "}", Order.class);
  }

  @Test
  void nullIsAllowedWhereDeclared() throws IOException {
    assertEquals(new Order("h", 1, null), parse("'listen_host':'h','port':1,'total_calls':null"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'listen_host':'h','port':1",
        "'listen_host':'h','total_calls':1",
        "'listen_host':null,'port':1,'total_calls':1",
        "'listen_host':'h','port':null,'total_calls':1",
        "'listen_host':'h','port':1,'total_calls':1,'extra':1",
        "'listen_host':'h','port':1,'total_calls':1}{"
      })
  void anyOtherOrderIsRefusedInOneLine(String fields) {
    String message = Failed.of(assertThrows(IOException.class, () -> parse(fields))).message();
    assertTrue(message.matches("a bad order: .*"), message);
  }

  @Test
  void aFailureKeepsItsCodeFromThreadToThread() {
    IOException full = new IOException("sent.csv: No space left on device");
    assertEquals(
        new Failed(Failed.Code.DISK_FULL, full.getMessage()),
        Failed.of(new CompletionException(new UncheckedIOException(full))));
    assertEquals(Failed.Code.OTHER, Failed.of(new IOException("no answer")).code());
  }

  @Test
  void aFailedWriteStopsTheNextOne() {
    SteppedClock clock = new SteppedClock();
    clock.run(
        () -> {
          DiskWriter disk =
              new DiskWriter(new SharedWorkers<>(1, () -> new DiskWriter.Loop(clock)));
          disk.submit(
              () -> {
                throw new IOException("broken");
              });
          clock.sleepUntil(100_000_000);
          assertThrows(UncheckedIOException.class, () -> disk.submit(() -> {}));
          assertEquals("broken", assertThrows(IOException.class, disk::close).getMessage());
        });
  }
}
