package curvecall.architecture;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.PackageMatcher;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What each room, that is each Java package, may use. */
class RoomsTest {
  private static final int MOST_FILES = 14;
  private static final String[] WITHOUT_IO = {"curvecall.crypto..", "curvecall.rtp.."};

  /**
   * A room takes the first line that matches it, and may use only the rooms after the colon. A star
   * is any one name, and two dots take in the rooms inside.
   */
  private static final String MAY_USE =
      """
      crypto:
      crypto.pem: crypto
      crypto.curve: crypto crypto.pem
      crypto.curve.*: crypto crypto.curve
      crypto.group: crypto crypto.curve
      crypto.engine.*: crypto crypto.curve crypto.group
      crypto.plugin: crypto crypto.curve crypto.group crypto.engine.jni
      crypto.engine: crypto crypto.curve crypto.group crypto.engine.* crypto.plugin
      crypto.keys: crypto crypto.pem crypto.curve crypto.group crypto.engine
      crypto.suite: crypto crypto.curve crypto.group crypto.engine
      crypto.suite.*: crypto crypto.curve crypto.group crypto.engine crypto.plugin crypto.suite crypto.suite.primitives crypto.suite.symmetric
      crypto.protection: crypto crypto.curve.. crypto.group crypto.engine crypto.plugin crypto.suite..
      rtp.payload:
      rtp.payload.*: crypto rtp.payload
      rtp.packet: crypto crypto.group crypto.suite rtp.payload
      rtp.control: crypto crypto.suite crypto.protection rtp.payload rtp.packet
      rtp.keying: crypto crypto.curve crypto.group crypto.suite crypto.protection rtp.packet rtp.control
      rtp.repair: rtp.control
      io.system:
      io.repair: rtp.payload rtp.packet rtp.control rtp.repair io.system
      io.media: crypto rtp.payload.. rtp.packet io.system
      io.stream: crypto crypto.group crypto.suite crypto.protection rtp.payload rtp.packet rtp.repair io.system io.media io.repair
      io.call: crypto.suite rtp.control io.system
      io.endpoint: crypto crypto.suite crypto.protection rtp.* io.*
      server: crypto crypto.curve crypto.suite crypto.protection rtp.* io.*
      client: crypto crypto.suite crypto.protection rtp.* io.*
      netem: rtp.control rtp.repair io.system
      netem.carrier: netem io.system
      tools..: crypto.. rtp.. tools..
      bench..: crypto.. rtp.. bench..
      """;

  private static final JavaClasses ALL =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .withImportOption(location -> !location.contains("-tests.jar"))
          .withImportOption(location -> !location.contains("jmh_generated"))
          .importPackages("curvecall");

  private static boolean matches(String pattern, String room) {
    return PackageMatcher.of("curvecall." + pattern).matches(room);
  }

  private static List<String> usableFrom(String room) {
    return MAY_USE
        .lines()
        .map(line -> List.of(line.split("[: ]+", 0)))
        .filter(words -> matches(words.get(0), room))
        .map(words -> words.subList(1, words.size()))
        .findFirst()
        .orElseThrow(() -> new AssertionError(room + " has no line in the table"));
  }

  @Test
  void aRoomUsesOnlyWhatItsLineAllows() {
    List<String> forbidden = new ArrayList<>();
    for (JavaClass user : ALL) {
      List<String> usable = usableFrom(user.getPackageName());
      for (Dependency use : user.getDirectDependenciesFromSelf()) {
        String room = use.getTargetClass().getBaseComponentType().getPackageName();
        if (room.startsWith("curvecall.")
            && !room.equals(user.getPackageName())
            && usable.stream().noneMatch(pattern -> matches(pattern, room))) {
          forbidden.add(use.getDescription());
        }
      }
    }
    assertEquals(List.of(), forbidden);
  }

  @Test
  void roomsFormNoCycle() {
    slices().matching("curvecall.(**)").should().beFreeOfCycles().check(ALL);
  }

  /** Reads the sources, because a package-info without annotations leaves no class file. */
  private static Map<Path, List<String>> filesOfRooms() throws IOException {
    Map<Path, List<String>> rooms = new TreeMap<>();
    String pom = Files.readString(Path.of("../pom.xml"));
    for (var module : Pattern.compile("<module>(.*)</module>").matcher(pom).results().toList()) {
      Path sources = Path.of("..", module.group(1), "src/main/java");
      try (Stream<Path> files = Files.exists(sources) ? Files.walk(sources) : Stream.empty()) {
        for (Path file : files.filter(path -> path.toString().endsWith(".java")).toList()) {
          rooms
              .computeIfAbsent(file.getParent(), room -> new ArrayList<>())
              .add(file.getFileName().toString());
        }
      }
    }
    assertEquals(ALL.stream().map(JavaClass::getPackageName).distinct().count(), rooms.size());
    return rooms;
  }

  @Test
  void everyRoomSaysWhatBelongsThere() throws IOException {
    filesOfRooms()
        .forEach(
            (room, files) ->
                assertTrue(files.contains("package-info.java"), room + " has no package-info"));
  }

  @Test
  void noRoomIsCrowded() throws IOException {
    filesOfRooms()
        .forEach(
            (room, files) -> {
              files.remove("package-info.java");
              assertTrue(files.size() <= MOST_FILES, room + " has " + files.size() + " files");
            });
  }

  @Test
  void cryptoAndRtpHaveNoSockets() {
    noClasses()
        .that()
        .resideInAnyPackage(WITHOUT_IO)
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            "java\\.net\\..*Socket|java\\.nio\\.channels\\..*|io\\.netty\\.channel\\..*")
        .check(ALL);
  }

  @Test
  void rtpHasNoThreads() {
    noClasses()
        .that()
        .resideInAPackage("curvecall.rtp..")
        .should()
        .dependOnClassesThat()
        .haveNameMatching("java\\.lang\\.Thread|java\\.util\\.concurrent\\.Executor.*")
        .check(ALL);
  }

  /** The one exception is the suite whose purpose is to take a known time. */
  @Test
  void cryptoAndRtpReadNoClock() {
    noClasses()
        .that()
        .resideInAnyPackage(WITHOUT_IO)
        .and()
        .doNotHaveSimpleName("PaddingSuite")
        .should()
        .callMethod(System.class, "nanoTime")
        .orShould()
        .callMethod(System.class, "currentTimeMillis")
        .orShould()
        .dependOnClassesThat()
        .resideInAPackage("java.time..")
        .check(ALL);
  }

  /** Otherwise a call could not run on a stepped clock. */
  @Test
  void aCallTellsTimeAndWaitsOnlyThroughItsClock() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "curvecall.server..",
            "curvecall.client..",
            "curvecall.netem..",
            "curvecall.io.call..",
            "curvecall.io.endpoint..",
            "curvecall.io.stream..",
            "curvecall.io.media..")
        .should()
        .callMethod(System.class, "nanoTime")
        .orShould()
        .callMethod(System.class, "currentTimeMillis")
        .orShould()
        .callMethod(Thread.class, "sleep", long.class)
        .orShould()
        .callMethod(Thread.class, "start")
        .orShould()
        .dependOnClassesThat()
        .belongToAnyOf(LockSupport.class)
        .check(ALL);
  }
}
