package curvecall.crypto.suite.sframe;

import curvecall.crypto.BadInputException;
import curvecall.crypto.suite.Description;
import curvecall.crypto.suite.Forwarding;
import curvecall.crypto.suite.KeyExchange;
import curvecall.crypto.suite.PacketCipher;
import curvecall.crypto.suite.SuiteOptions;
import curvecall.crypto.suite.Unit;
import curvecall.crypto.suite.symmetric.SymmetricSuite;
import java.security.SecureRandom;

/** SFrame on each packet's payload or each frame, under key ID 0. */
public final class SframeSuite extends SymmetricSuite {
  private static final long KEY_ID = 0;

  /** The header grows with the counter, which reaches this after 49 days at 1,000 packets/s. */
  private static final long LAST_COUNTER = 0xffff_ffffL;

  private final SframeCipher cipher;

  public SframeSuite(SuiteOptions options) throws BadInputException {
    this(
        options.choice("cipher", SframeCipher.AES_128_GCM_SHA256_128),
        Unit.read(options),
        options.name());
  }

  private SframeSuite(SframeCipher cipher, Unit unit, String name) {
    super(
        name,
        unit,
        "SFrame (RFC 9605) on each %s, with %s."
            .formatted(unit.label(), SuiteOptions.label(cipher)),
        cipher.algorithms(),
        Sframe.header(KEY_ID, LAST_COUNTER).length + cipher.tagBytes,
        Description.weaknessesOfTag(name, cipher.tagBytes));
    this.cipher = cipher;
  }

  @Override
  public Forwarding forwarding() {
    return Forwarding.SEALED_ONCE;
  }

  @Override
  public KeyExchange partyKeyExchange(SecureRandom random) {
    return new SenderKeyExchange(this::keyed, random);
  }

  @Override
  protected PacketCipher keyed(byte[] callSecret) {
    return new Sframe(cipher, KEY_ID, callSecret);
  }
}
