package curvecall.tools;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curves;
import curvecall.crypto.curve.ephemeral.EphemeralCurves;
import curvecall.crypto.engine.Engine;
import curvecall.crypto.engine.jni.NativePath;
import curvecall.crypto.protection.Protection;
import curvecall.crypto.protection.Suites;
import curvecall.crypto.suite.Suite;
import curvecall.rtp.handshake.CallKind;
import curvecall.rtp.handshake.Message;
import curvecall.rtp.payload.jpeg.JpegFragment;
import curvecall.rtp.payload.jpeg.JpegFrame;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** The commands that tell the runner every name and limit that Java defines. */
final class Catalogue {
  record EngineEntry(String name, boolean constantTime, String use, String path, String obstacle) {
    static EngineEntry of(Engine engine, Optional<String> obstacle) {
      return new EngineEntry(
          engine.label(),
          engine.constantTime(),
          engine.use().name().toLowerCase(Locale.ROOT),
          engine.path().filter(path -> obstacle.isEmpty()).map(NativePath::label).orElse(null),
          obstacle.orElse(null));
    }
  }

  record Content(
      List<CurveEntry> curves,
      List<String> ephemeralCurves,
      List<SuiteEntry> suites,
      List<EngineEntry> engines,
      int minMtu,
      int mostParties,
      String unused,
      int jpegSideUnit,
      int jpegMaxSide,
      int jpegMinPayload,
      Map<Object, Object> versions) {}

  private Catalogue() {}

  @Command
  static void catalogue() throws IOException, BadInputException {
    List<SuiteEntry> suites = new ArrayList<>();
    for (Suite suite : Suites.all()) {
      suites.add(SuiteEntry.of(suite));
    }
    Main.printJson(
        new Content(
            Curves.all().stream().map(CurveEntry::of).toList(),
            EphemeralCurves.NAMES,
            suites,
            Stream.of(Engine.values()).map(e -> EngineEntry.of(e, e.evidentObstacle())).toList(),
            Message.Refuse.MIN_MTU,
            CallKind.MOST_PARTIES,
            Protection.UNUSED,
            JpegFrame.SIDE_UNIT,
            JpegFrame.MAX_SIDE,
            JpegFragment.MIN_PAYLOAD_BYTES,
            versions()));
  }

  /** Loads every engine, which takes longer than the catalogue may. */
  @Command
  static void engines() throws IOException {
    Main.printJson(Stream.of(Engine.values()).map(e -> EngineEntry.of(e, e.obstacle())).toList());
  }

  /** Describes one suite with its options, as the user spelled them. */
  @Command
  static void suite(@Parameters String spelled) throws IOException, BadInputException {
    Main.printJson(SuiteEntry.of(Suites.named(spelled)));
  }

  private static Map<Object, Object> versions() throws IOException {
    Properties versions = new Properties();
    try (InputStream in = Catalogue.class.getResourceAsStream("versions.properties")) {
      versions.load(in);
    }
    versions.setProperty("java", System.getProperty("java.vm.name") + " " + Runtime.version());
    NativePath.compiler().ifPresent(compiler -> versions.setProperty("c-compiler", compiler));
    return new TreeMap<>(versions);
  }
}
