package curvecall.client;

import curvecall.crypto.protection.Protection;
import curvecall.crypto.suite.Opener;
import curvecall.io.system.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;

/** keys.json: the one place where a call's secrets may be written, and only with --keylog. */
final class KeyLog {
  private KeyLog() {}

  static void write(Path folder, Protection protection, Opener opener) throws IOException {
    Map<String, String> keys = new TreeMap<>();
    opener.secrets().forEach((name, secret) -> keys.put(name, HexFormat.of().formatHex(secret)));
    Path file =
        Files.createFile(
            folder.resolve("keys.json"),
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    Json.write(file, new Content(protection.suiteName(), protection.curveName(), keys));
  }

  record Content(String suite, String curve, Map<String, String> keys) {}
}
