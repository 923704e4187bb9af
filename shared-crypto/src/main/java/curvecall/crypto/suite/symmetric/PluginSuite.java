package curvecall.crypto.suite.symmetric;

import static java.nio.charset.StandardCharsets.US_ASCII;

import curvecall.crypto.BadInputException;
import curvecall.crypto.plugin.Plugin;
import curvecall.crypto.plugin.PluginCipher;
import curvecall.crypto.suite.Algorithms;
import curvecall.crypto.suite.Description;
import curvecall.crypto.suite.Forwarding;
import curvecall.crypto.suite.PacketCipher;
import curvecall.crypto.suite.Unit;
import curvecall.crypto.suite.primitives.Hkdf;
import curvecall.crypto.suite.primitives.SaltedNonce;
import java.util.List;
import java.util.Map;

/** A user's cipher, with the keys and nonces that {@code aes-gcm} would have. */
public final class PluginSuite extends SymmetricSuite {
  /** The library needs no compiler, and may be slow. So many compile our part of its calls. */
  private static final int HOT_PACKETS = 9000;

  private final Plugin plugin;
  private final Forwarding forwarding;

  private PluginSuite(Plugin plugin, Forwarding forwarding) {
    super(plugin.reference(), Unit.PACKET, describe(plugin), plugin.overhead());
    this.plugin = plugin;
    this.forwarding = forwarding;
  }

  public static PluginSuite of(Plugin plugin) throws BadInputException {
    if (!plugin.isCipher()) {
      throw plugin.refusal("is no cipher, as it does not export curvecall_seal");
    }
    return new PluginSuite(plugin, Forwarding.HOP_BY_HOP);
  }

  /** As the inner layer of a stack, whose keys the parties agree past the server. */
  public PluginSuite endToEnd() {
    return new PluginSuite(plugin, Forwarding.SEALED_FOR_EACH);
  }

  private static Description describe(Plugin plugin) {
    boolean authenticates = plugin.authenticates();
    return new Description(
        "The cipher of the library %s, with one key for the call.".formatted(plugin.name()),
        Algorithms.afterEcdh(
            "HKDF-SHA-256", "a library's", authenticates ? "the library" : "nothing"),
        new Description.Promise(
            authenticates ? "not known, but it rejected altered packets" : "not known",
            authenticates ? "not known" : "authenticity",
            authenticates),
        List.of(),
        List.of(),
        null);
  }

  @Override
  public Forwarding forwarding() {
    return forwarding;
  }

  @Override
  protected int hotPackets() {
    return HOT_PACKETS;
  }

  @Override
  protected PacketCipher keyed(byte[] callSecret) {
    byte[] key = Hkdf.sha256(callSecret, "key".getBytes(US_ASCII), PluginCipher.KEY_BYTES);
    byte[] salt = Hkdf.sha256(callSecret, "salt".getBytes(US_ASCII), PluginCipher.NONCE_BYTES);
    return new Keyed(
        plugin.cipher(key), new SaltedNonce(salt, salt.length), Map.of("key", key, "salt", salt));
  }

  private record Keyed(PluginCipher cipher, SaltedNonce nonce, Map<String, byte[]> secrets)
      implements PacketCipher {
    @Override
    public byte[] seal(byte[] header, long seq, byte[] payload) {
      return cipher.seal(nonce.forSrtp(header, seq), header, payload);
    }

    @Override
    public byte[] open(byte[] header, long seq, byte[] sealed) throws BadInputException {
      byte[] plain = cipher.open(nonce.forSrtp(header, seq), header, sealed);
      if (plain == null) {
        throw PacketCipher.rejection();
      }
      return plain;
    }
  }
}
