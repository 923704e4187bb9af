package curvecall.tools;

import curvecall.crypto.BadInputException;
import curvecall.crypto.keys.KeyFiles;
import picocli.CommandLine.Command;

@Command(name = "decrypt")
final class Decrypt extends KeyedFilter {
  @Override
  byte[] transform(byte[] keyFile, byte[] data) throws BadInputException {
    KeyFiles.Private key = KeyFiles.readPrivate(keyFile);
    return eciesOn(key.curve()).decrypt(key.scalar(), data);
  }
}
