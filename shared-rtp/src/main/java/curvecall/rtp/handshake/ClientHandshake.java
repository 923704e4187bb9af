package curvecall.rtp.handshake;

import static org.bouncycastle.util.Arrays.concatenate;

import curvecall.crypto.BadInputException;
import curvecall.crypto.protection.Protection;
import curvecall.crypto.suite.InBandHandshake;
import curvecall.crypto.suite.KeyExchange;
import curvecall.crypto.suite.Opener;
import curvecall.rtp.handshake.Message.Accept;
import curvecall.rtp.handshake.Message.Hello;
import curvecall.rtp.handshake.Message.Round;
import curvecall.rtp.handshake.Message.Step;
import java.security.SecureRandom;
import java.util.Optional;

/**
 * The client's side of the key exchange. On a fixed curve its key is in the hello. On an ephemeral
 * one the hello has its commitment, and the key comes once the curve is derived.
 */
public final class ClientHandshake {
  private Protection protection;
  private final SecureRandom random;
  private final SeedExchange exchange;
  private final Hello hello;
  private KeyExchange.Offer offer;
  private byte[] serverCommitment;
  private byte[] seed = new byte[0];

  public ClientHandshake(Protection protection, String media, CallKind kind, SecureRandom random) {
    this.protection = protection;
    this.random = random;
    long nonce = random.nextLong();
    exchange = new SeedExchange(SeedExchange.Role.CLIENT, nonce, random);
    InBandHandshake inBand = protection.suite().inBandHandshake();
    byte[] keyMaterial;
    if (inBand != null) {
      keyMaterial = inBand.fingerprint();
    } else if (!kind.keysWithServer(protection)) {
      keyMaterial = new byte[0];
    } else if (protection.ephemeral()) {
      keyMaterial = exchange.commitment();
    } else {
      offer = protection.offer(random);
      keyMaterial = offer.keyMaterial();
    }
    hello = Hello.first(nonce, protection, media, keyMaterial, kind);
  }

  public Hello hello() {
    return hello;
  }

  /** The answer to the server's round. Empty if that round is repeated or out of turn. */
  public Optional<Round> answer(Round round) throws BadInputException {
    if (offer != null || !protection.ephemeral() || round.nonce() != hello.nonce()) {
      return Optional.empty();
    }
    if (serverCommitment == null && round.step() == Step.SERVER_COMMITS) {
      serverCommitment = round.content();
      return Optional.of(new Round(hello.nonce(), Step.CLIENT_REVEALS, exchange.share()));
    }
    if (serverCommitment != null && round.step() == Step.SERVER_REVEALS) {
      seed = exchange.seed(serverCommitment, round.content());
      protection = protection.onCurveFrom(seed);
      offer = protection.offer(random);
      return Optional.of(new Round(hello.nonce(), Step.CLIENT_OFFERS, offer.keyMaterial()));
    }
    return Optional.empty();
  }

  public Opener finish(Accept accept) throws BadInputException {
    if (offer == null) {
      throw new BadInputException("the server accepted before a curve was agreed");
    }
    return offer.accept(accept.keyMaterial(), context(accept));
  }

  /** After {@link #finish}, a second exchange gives the other direction keys of its own. */
  public KeyExchange.Answer answerUplink(Accept accept, byte[] offered) throws BadInputException {
    return protection.answer(offered, Messages.uplinkContext(context(accept)), random);
  }

  private byte[] context(Accept accept) {
    byte[] rounds = seed.length == 0 ? seed : concatenate(seed, offer.keyMaterial());
    return Messages.context(hello, accept.callId(), rounds);
  }

  /** The ephemeral curve's seed, which crossed the network in the clear; else empty. */
  public byte[] seed() {
    return seed.clone();
  }
}
