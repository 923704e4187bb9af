package curvecall.io.system;

import static org.junit.jupiter.api.Assertions.assertEquals;

import curvecall.io.system.Pauses.Pause;
import java.util.List;
import org.junit.jupiter.api.Test;

class PausesTest {
  private static final long MS = 1_000_000;

  @Test
  void packetsThatOneStallHeldUpMakeOnePause() {
    Pauses pauses = new Pauses();
    pauses.add(0, MS);
    pauses.add(20 * MS, 300 * MS);
    pauses.add(40 * MS, 301 * MS);
    pauses.add(400 * MS, 403 * MS);
    assertEquals(
        List.of(new Pause(20 * MS, 301 * MS), new Pause(400 * MS, 403 * MS)), pauses.all());
  }

  @Test
  void aLongCallKeepsOnlyTheLatest() {
    Pauses pauses = new Pauses();
    for (long i = 0; i < 10_000; i++) {
      pauses.add(10 * i * MS, (10 * i + 2) * MS);
    }
    assertEquals(8192, pauses.all().size());
    assertEquals(99_992 * MS, pauses.all().get(8191).endNs());
  }
}
