package curvecall.crypto.suite.hpke;

import static org.bouncycastle.util.Arrays.concatenate;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.curve.Group;
import curvecall.crypto.engine.Engine;
import curvecall.crypto.protection.Protection;
import curvecall.crypto.suite.DescribedSuite;
import curvecall.crypto.suite.Description.Library;
import curvecall.crypto.suite.Description.Promise;
import curvecall.crypto.suite.Opener;
import curvecall.crypto.suite.SuiteOptions;
import java.security.SecureRandom;
import java.util.Map;
import java.util.Optional;
import org.bouncycastle.crypto.AsymmetricCipherKeyPair;
import org.bouncycastle.crypto.params.AsymmetricKeyParameter;
import org.bouncycastle.util.Pack;

/**
 * Single-shot HPKE on every packet, since a context does not survive loss. In base mode anyone who
 * saw the client's key could seal to it, so only the answer uses that: it carries a random key, and
 * the packets are in PSK mode under it.
 */
public final class HpkeSuite extends DescribedSuite {
  private static final int PSK_BYTES = 32;
  private static final byte[] EMPTY = new byte[0];
  private static final Promise POST_QUANTUM =
      new Promise(
          "secrecy, also from quantum computers; authenticity of payload and header",
          "a call's packets if the receiver's key leaks",
          true);

  private final Hpke.Kem kem;

  public HpkeSuite(SuiteOptions options) throws BadInputException {
    this(options.choice("kem", Hpke.Kem.X25519), options.name());
  }

  private HpkeSuite(Hpke.Kem kem, String name) {
    super(
        name,
        "HPKE (RFC 9180) afresh for every packet: %s, HKDF-SHA-256, AES-128-GCM."
            .formatted(SuiteOptions.label(kem)),
        switch (kem) {
          case P256, X25519 -> Promise.TO_THE_RECEIVERS_KEY;
          case ML_KEM_768, X_WING -> POST_QUANTUM;
        });
    this.kem = kem;
  }

  @Override
  public boolean usesCurve() {
    return false;
  }

  @Override
  public Optional<Library> library() {
    String curve =
        switch (kem) {
          case P256 -> "P-256";
          case X25519, X_WING -> "X25519";
          case ML_KEM_768 -> Protection.UNUSED;
        };
    return Optional.of(new Library("Bouncy Castle", "bouncy-castle", curve));
  }

  @Override
  public int warmupPackets(Engine engine) {
    return 3000;
  }

  @Override
  public int keyMaterialLength(Curve curve) {
    return Math.max(kem.publicKeyBytes, kem.sealedLength(PSK_BYTES));
  }

  @Override
  public int sealedLength(Curve curve, int plainLength) {
    return kem.sealedLength(plainLength);
  }

  @Override
  public Offer offer(Group group, SecureRandom random) {
    Hpke base = Hpke.inBaseMode(kem);
    AsymmetricCipherKeyPair own = base.keys().generatePrivateKey();
    return Offer.of(
        base.keys().serializePublicKey(own.getPublic()),
        (answered, context) -> {
          if (answered.length != kem.sealedLength(PSK_BYTES)) {
            throw new BadInputException("the server's HPKE answer has the wrong length");
          }
          return opener(own, base.open(own, context, EMPTY, answered));
        });
  }

  @Override
  public Answer answer(Group group, byte[] offered, byte[] context, SecureRandom random)
      throws BadInputException {
    Hpke base = Hpke.inBaseMode(kem);
    AsymmetricKeyParameter client = base.publicKey(offered);
    byte[] psk = new byte[PSK_BYTES];
    random.nextBytes(psk);
    Hpke packets = Hpke.inPskMode(kem, psk);
    return new Answer(
        base.seal(client, context, EMPTY, psk),
        (header, seq, payload) -> {
          try {
            return packets.seal(client, EMPTY, associated(header, seq), payload);
          } catch (BadInputException e) {
            throw new IllegalStateException("a key that served the handshake failed", e);
          }
        });
  }

  private Opener opener(AsymmetricCipherKeyPair own, byte[] psk) {
    Hpke packets = Hpke.inPskMode(kem, psk);
    return new Opener() {
      @Override
      public byte[] open(byte[] header, long seq, byte[] sealed) throws BadInputException {
        return packets.open(own, EMPTY, associated(header, seq), sealed);
      }

      @Override
      public Map<String, byte[]> secrets() {
        return Map.of(
            "private_key", packets.keys().serializePrivateKey(own.getPrivate()), "psk", psk);
      }
    };
  }

  private static byte[] associated(byte[] header, long seq) {
    return concatenate(header, Pack.longToBigEndian(seq));
  }
}
