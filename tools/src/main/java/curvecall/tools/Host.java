package curvecall.tools;

import curvecall.crypto.engine.Engine;
import curvecall.crypto.engine.jni.NativePath;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * What the catalogue cannot say, as it depends on the host and the Java in use. An engine has an
 * obstacle if it cannot run here, and else a path if it is native.
 */
record Host(
    Map<String, String> obstacles, Map<String, String> paths, Map<Object, Object> versions) {

  static Host describe(Function<Engine, Optional<String>> obstacleOf) throws IOException {
    Map<String, String> obstacles = new HashMap<>();
    Map<String, String> paths = new HashMap<>();
    for (Engine engine : Engine.BUILT_IN) {
      Optional<String> obstacle = obstacleOf.apply(engine);
      if (obstacle.isPresent()) {
        obstacles.put(engine.label(), obstacle.get());
      } else {
        engine.path().ifPresent(path -> paths.put(engine.label(), path.label()));
      }
    }
    return new Host(obstacles, paths, readVersions());
  }

  private static Map<Object, Object> readVersions() throws IOException {
    Properties versions = new Properties();
    try (InputStream in = Host.class.getResourceAsStream("versions.properties")) {
      versions.load(in);
    }
    versions.setProperty("java", System.getProperty("java.vm.name") + " " + Runtime.version());
    NativePath.compiler().ifPresent(compiler -> versions.setProperty("c-compiler", compiler));
    return new TreeMap<>(versions);
  }
}
