package curvecall.crypto.suite;

/**
 * What a suite runs with its options, defaults included, in words for a paper's method.
 *
 * @param mac whatever authenticates a packet: a MAC, an AEAD cipher's own tag, or a signature
 */
public record Algorithms(String keyAgreement, String kdf, String cipher, String mac) {
  public static final String GCM_TAG = "GCM's 16-byte tag";

  /** For a suite whose keys come from the one ECDH in the testbed's own handshake. */
  public static Algorithms afterEcdh(String kdf, String cipher, String mac) {
    return new Algorithms("ephemeral ECDH once for each call", kdf, cipher, mac);
  }

  public static String tagged(String mac, int tagBytes) {
    return "%s with a tag of %d bytes".formatted(mac, tagBytes);
  }
}
