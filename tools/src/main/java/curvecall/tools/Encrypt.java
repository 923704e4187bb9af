package curvecall.tools;

import curvecall.crypto.BadInputException;
import curvecall.crypto.keys.KeyFiles;
import java.security.SecureRandom;
import picocli.CommandLine.Command;

@Command(name = "encrypt")
final class Encrypt extends KeyedFilter {
  @Override
  byte[] transform(byte[] keyFile, byte[] data) throws BadInputException {
    KeyFiles.Public key = KeyFiles.readPublic(keyFile);
    return eciesOn(key.curve()).encrypt(key.point(), data, new SecureRandom());
  }
}
