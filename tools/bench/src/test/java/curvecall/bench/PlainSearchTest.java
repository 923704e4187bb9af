package curvecall.bench;

import static org.junit.jupiter.api.Assertions.assertEquals;

import curvecall.crypto.curve.ephemeral.EphemeralCurves;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Tag;

class PlainSearchTest {
  @Tag("slow")
  @Property(tries = 10, seed = "1")
  void findsTheSameCurveAsTheSieve(@ForAll byte[] seed, @ForAll boolean twistSecure) {
    assertEquals(
        EphemeralCurves.derive(seed, twistSecure),
        EphemeralCurves.derive(seed, twistSecure, PlainSearch::first).curve());
  }
}
