package curvecall.crypto.plugin;

import java.lang.ref.Reference;

/** A library's cipher under one key. Not thread-safe. */
public final class PluginCipher {
  // As in curvecall.h.
  public static final int KEY_BYTES = 32;
  public static final int NONCE_BYTES = 12;

  private final long library;
  private final long state;
  private final int overhead;

  PluginCipher(long library, int overhead, byte[] key) {
    if (key.length != KEY_BYTES) {
      throw new IllegalArgumentException("a key of " + key.length + " bytes");
    }
    long made = Calls.newCipher(library, key);
    this.library = library;
    this.state = made;
    this.overhead = overhead;
    Plugin.CLEANER.register(this, () -> Calls.freeCipher(library, made));
  }

  public byte[] seal(byte[] nonce, byte[] header, byte[] plain) {
    return transform(true, nonce, header, plain, plain.length + overhead);
  }

  /** Null if the library rejects the packet. */
  public byte[] open(byte[] nonce, byte[] header, byte[] sealed) {
    return transform(false, nonce, header, sealed, sealed.length);
  }

  private byte[] transform(boolean seals, byte[] nonce, byte[] header, byte[] text, int most) {
    if (nonce.length != NONCE_BYTES || Math.max(header.length, text.length) > Calls.MOST_BYTES) {
      throw new IllegalArgumentException("the nonce or the packet has an impossible length");
    }
    try {
      return Calls.transform(
          library, state, seals, nonce, header, header.length, text, text.length, most);
    } finally {
      Reference.reachabilityFence(this); // or the state could be freed while it is in use
    }
  }
}
