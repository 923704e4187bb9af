package curvecall.crypto.suite.hpke;

import static org.bouncycastle.util.Arrays.concatenate;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.curve.Group;
import curvecall.crypto.suite.KeyExchange;
import curvecall.crypto.suite.Opener;
import java.security.SecureRandom;
import java.util.Map;
import org.bouncycastle.crypto.AsymmetricCipherKeyPair;
import org.bouncycastle.crypto.params.AsymmetricKeyParameter;
import org.bouncycastle.util.Pack;

/**
 * In HPKE's base mode, anyone who saw the client's public key could forge packets. So only the
 * answer uses base mode, to carry a random pre-shared key, and the packets use PSK mode.
 */
record HpkeKeyExchange(Hpke.Kem kem) implements KeyExchange {
  private static final int PSK_BYTES = 32;
  private static final byte[] EMPTY = new byte[0];

  @Override
  public int keyMaterialLength(Curve curve) {
    return Math.max(kem.publicKeyBytes, kem.sealedLength(PSK_BYTES));
  }

  @Override
  public Offer offer(Group group, SecureRandom random) {
    Hpke base = Hpke.inBaseMode(kem);
    AsymmetricCipherKeyPair own = base.library().generatePrivateKey();
    return new Offer(
        base.library().serializePublicKey(own.getPublic()),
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
            "private_key", packets.library().serializePrivateKey(own.getPrivate()), "psk", psk);
      }
    };
  }

  private static byte[] associated(byte[] header, long seq) {
    return concatenate(header, Pack.longToBigEndian(seq));
  }
}
