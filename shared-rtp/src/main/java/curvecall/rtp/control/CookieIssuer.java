package curvecall.rtp.control;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.net.InetSocketAddress;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Proof that a caller receives at its address. A cookie lasts one to two minutes, and starts one
 * call. Nothing is stored until then.
 */
public final class CookieIssuer {
  private static final long EPOCH_NS = 60_000_000_000L;

  private final CallKey secret;
  private final Map<Long, Long> spentNsByNonce = new LinkedHashMap<>();

  public CookieIssuer(SecureRandom random) {
    this.secret = CallKey.random(random);
  }

  public Message.Cookie issue(Message.Hello hello, InetSocketAddress caller, long nowNs) {
    ByteBuf input =
        Unpooled.buffer().writeLong(Math.floorDiv(nowNs, EPOCH_NS)).writeLong(hello.nonce());
    input.writeShort(caller.getPort()).writeBytes(caller.getAddress().getAddress());
    return new Message.Cookie(hello.nonce(), secret.tag(input), hello.sentMs());
  }

  public boolean accepts(Message.Hello hello, InetSocketAddress caller, long nowNs) {
    return MessageDigest.isEqual(hello.cookie(), issue(hello, caller, nowNs).cookie())
        || MessageDigest.isEqual(hello.cookie(), issue(hello, caller, nowNs - EPOCH_NS).cookie());
  }

  /** Remembers a hello that has started a call, for as long as its cookie can be accepted. */
  public void spend(Message.Hello hello, long nowNs) {
    Iterator<Long> oldest = spentNsByNonce.values().iterator();
    while (oldest.hasNext() && nowNs - oldest.next() > 2 * EPOCH_NS) {
      oldest.remove();
    }
    spentNsByNonce.put(hello.nonce(), nowNs);
  }

  public boolean isSpent(Message.Hello hello) {
    return spentNsByNonce.containsKey(hello.nonce());
  }
}
