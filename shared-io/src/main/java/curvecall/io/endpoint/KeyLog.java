package curvecall.io.endpoint;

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
public final class KeyLog {
  private final Path file;
  private final Protection protection;
  private final Map<String, Opener> openers; // by what their secrets' names begin with

  /** Writes the file at once, so that a call that is killed has it too. */
  public KeyLog(Path folder, Protection protection, Map<String, Opener> openers)
      throws IOException {
    this.protection = protection;
    this.openers = openers;
    file =
        Files.createFile(
            folder.resolve("keys.json"),
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    openers.values().forEach(Opener::keepPacketKeys);
    write();
  }

  /** For when the stream has ended, to add the keys that came with its packets. */
  void write() throws IOException {
    Map<String, String> keys = new TreeMap<>();
    for (Map.Entry<String, Opener> each : openers.entrySet()) {
      Map<String, byte[]> secrets = each.getValue().secrets();
      secrets.forEach(
          (name, secret) -> keys.put(each.getKey() + name, HexFormat.of().formatHex(secret)));
    }
    Json.write(file, new Content(protection.suiteName(), protection.curveName(), keys));
  }

  record Content(String suite, String curve, Map<String, String> keys) {}
}
