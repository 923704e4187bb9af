package curvecall.rtp.handshake;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.net.InetSocketAddress;
import java.security.MessageDigest;
import java.security.SecureRandom;

/** Stateless proof that a caller receives at its address. A cookie lasts one to two minutes. */
public final class CookieIssuer {
  private static final long EPOCH_NS = 60_000_000_000L;

  private final CallKey secret;

  public CookieIssuer(SecureRandom random) {
    this.secret = CallKey.random(random);
  }

  public Message.Cookie issue(Message.Hello hello, InetSocketAddress caller, long nowNs) {
    ByteBuf input =
        Unpooled.buffer().writeLong(Math.floorDiv(nowNs, EPOCH_NS)).writeLong(hello.nonce());
    input.writeShort(caller.getPort()).writeBytes(caller.getAddress().getAddress());
    return new Message.Cookie(hello.nonce(), secret.tag(input));
  }

  public boolean accepts(Message.Hello hello, InetSocketAddress caller, long nowNs) {
    return MessageDigest.isEqual(hello.cookie(), issue(hello, caller, nowNs).cookie())
        || MessageDigest.isEqual(hello.cookie(), issue(hello, caller, nowNs - EPOCH_NS).cookie());
  }
}
