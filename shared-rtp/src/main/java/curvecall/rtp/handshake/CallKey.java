package curvecall.rtp.handshake;

import io.netty.buffer.ByteBuf;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** The shared secret that authenticates control messages, and the server's secret for cookies. */
public final class CallKey {
  static final int TAG_BYTES = 16;

  private final Mac hmac;

  /** The runner checks the key's length. One instance belongs to one thread. */
  public CallKey(byte[] key) {
    try {
      hmac = Mac.getInstance("HmacSHA256");
      hmac.init(new SecretKeySpec(key, "HmacSHA256"));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  static CallKey random(SecureRandom random) {
    byte[] key = new byte[2 * TAG_BYTES];
    random.nextBytes(key);
    return new CallKey(key);
  }

  byte[] tag(ByteBuf message) {
    hmac.update(message.nioBuffer());
    return Arrays.copyOf(hmac.doFinal(), TAG_BYTES);
  }
}
