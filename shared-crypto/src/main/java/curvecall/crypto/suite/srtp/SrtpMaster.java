package curvecall.crypto.suite.srtp;

import curvecall.crypto.suite.primitives.JdkAesCtr;
import java.util.Arrays;
import java.util.Map;

/** SRTP's master key and salt, and RFC 3711's section 4.3 with a key derivation rate of 0. */
record SrtpMaster(byte[] key, byte[] salt) {
  static final int KEY_BYTES = 16;

  private static final int LABEL_AT = 7;

  static SrtpMaster from(byte[] callSecret, int saltBytes) {
    return new SrtpMaster(
        Arrays.copyOf(callSecret, KEY_BYTES),
        Arrays.copyOfRange(callSecret, KEY_BYTES, KEY_BYTES + saltBytes));
  }

  byte[] cipherKey() {
    return derive(0, KEY_BYTES);
  }

  byte[] authenticationKey() {
    return derive(1, 20);
  }

  byte[] sessionSalt() {
    return derive(2, salt.length);
  }

  Map<String, byte[]> secrets() {
    return Map.of("master_key", key, "master_salt", salt);
  }

  private byte[] derive(int label, int length) {
    byte[] counter = Arrays.copyOf(salt, JdkAesCtr.COUNTER_BYTES);
    counter[LABEL_AT] ^= (byte) label;
    byte[] derived = new byte[length];
    new JdkAesCtr(key).apply(counter, derived, 0, length, derived, 0);
    return derived;
  }
}
