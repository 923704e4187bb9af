package curvecall.rtp.handshake;

import static java.nio.charset.StandardCharsets.UTF_8;

import curvecall.crypto.BadInputException;
import curvecall.crypto.protection.Protection;
import curvecall.crypto.suite.KeyExchange;
import curvecall.crypto.suite.Opener;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.security.SecureRandom;

/**
 * The keys that one party of a conference agrees with each of the others, past the server. It makes
 * one offer to all speakers, and answers each listener's. Its openers belong to one thread.
 */
public final class PartyKeys {
  private final Protection protection;
  private final CallKind kind;
  private final SecureRandom random;
  private final KeyExchange exchange;
  private final KeyExchange.Offer offer;

  public PartyKeys(Protection protection, CallKind kind, SecureRandom random) {
    this.protection = protection;
    this.kind = kind;
    this.random = random;
    exchange = protection.suite().partyKeyExchange(random);
    offer = exchange.offer(protection.newGroup(), random);
  }

  public byte[] offer() {
    return offer.keyMaterial();
  }

  public KeyExchange.Answer answer(int listener, byte[] offered) throws BadInputException {
    return exchange.answer(protection.newGroup(), offered, context(kind.party(), listener), random);
  }

  public Opener accept(int speaker, byte[] answered) throws BadInputException {
    return offer.accept(answered, context(speaker, kind.party()));
  }

  private byte[] context(int speaker, int listener) {
    ByteBuf out = Unpooled.buffer().writeBytes("conference".getBytes(UTF_8));
    out.writeLong(kind.conference()).writeByte(speaker).writeByte(listener);
    return ByteBufUtil.getBytes(out.writeBytes(protection.suiteName().getBytes(UTF_8)));
  }
}
