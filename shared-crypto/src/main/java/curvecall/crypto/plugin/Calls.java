package curvecall.crypto.plugin;

/**
 * The calls into a library, which trust their arguments. None returns if the library breaks a rule:
 * the process then ends with one line, as guard.h says. Text goes as UTF-8.
 */
final class Calls {
  /** Of a header or a text, which guard.h has room for. No datagram is longer. */
  static final int MOST_BYTES = 1 << 16;

  private Calls() {}

  static native int ownVersion();

  static native long load(byte[] path, byte[] shown);

  static native boolean has(long library, byte[] function);

  static native int version(long library);

  static native byte[] name(long library);

  static native long overhead(long library);

  static native byte[] curves(long library);

  static native long newCipher(long library, byte[] key);

  static native void freeCipher(long library, long state);

  static native long newEngine(long library, byte[] curve);

  static native void freeEngine(long library, long state);

  /** Seals or opens the text into at most so many bytes. Null if it is rejected. */
  static native byte[] transform(
      long library,
      long state,
      boolean seals,
      byte[] nonce,
      byte[] header,
      int headerLength,
      byte[] text,
      int length,
      int most);

  /** A null point is the base point. Null if it is refused, which a valid one must not be. */
  static native byte[] multiply(
      long library,
      long state,
      byte[] scalar,
      int scalarLength,
      byte[] point,
      int pointLength,
      boolean isValid);
}
