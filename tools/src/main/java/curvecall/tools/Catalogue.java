package curvecall.tools;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curves;
import curvecall.crypto.curve.ephemeral.EphemeralCurves;
import curvecall.crypto.engine.Engine;
import curvecall.crypto.protection.Protection;
import curvecall.crypto.protection.Suites;
import curvecall.crypto.suite.Suite;
import curvecall.rtp.control.Message;
import curvecall.rtp.control.Messages;
import curvecall.rtp.control.Topology;
import curvecall.rtp.payload.jpeg.JpegFragment;
import curvecall.rtp.payload.jpeg.JpegFrame;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Every name and limit that Java defines. The build writes it beside the jars, so nothing in it may
 * depend on the host or on the Java in use: that belongs in {@link Host}.
 */
record Catalogue(
    List<CurveEntry> curves,
    List<CurveEntry> ephemeralCurves,
    List<SuiteEntry> suites,
    List<EngineEntry> engines,
    int protocol,
    int minMtu,
    int mostParties,
    String unused,
    int jpegSideUnit,
    int jpegMaxSide,
    int jpegMinPayload) {

  record EngineEntry(String name, boolean constantTime, String use) {
    static EngineEntry of(Engine engine) {
      String use = engine.use().name().toLowerCase(Locale.ROOT);
      return new EngineEntry(engine.label(), engine.constantTime(), use);
    }
  }

  static Catalogue describe() throws BadInputException {
    List<SuiteEntry> suites = new ArrayList<>();
    for (Suite suite : Suites.all()) {
      suites.add(SuiteEntry.of(suite));
    }
    return new Catalogue(
        Curves.all().stream().map(CurveEntry::of).toList(),
        EphemeralCurves.NAMES.stream().map(EphemeralCurves::example).map(CurveEntry::of).toList(),
        suites,
        Engine.BUILT_IN.stream().map(EngineEntry::of).toList(),
        Messages.VERSION,
        Message.Refuse.MIN_MTU,
        Topology.MOST_PARTIES,
        Protection.UNUSED,
        JpegFrame.SIDE_UNIT,
        JpegFrame.MAX_SIDE,
        JpegFragment.MIN_PAYLOAD_BYTES);
  }
}
