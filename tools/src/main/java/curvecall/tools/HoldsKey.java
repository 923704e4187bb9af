package curvecall.tools;

import curvecall.crypto.keys.KeyFiles;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

/** Says whether the file on standard input holds a key. */
@Command(name = "holds-key")
final class HoldsKey implements Callable<Integer> {
  @Override
  public Integer call() throws IOException {
    return Main.printJson(KeyFiles.holdsKey(System.in.readAllBytes()));
  }
}
