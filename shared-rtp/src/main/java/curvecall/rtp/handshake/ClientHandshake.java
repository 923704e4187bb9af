package curvecall.rtp.handshake;

import static org.bouncycastle.util.Arrays.concatenate;

import curvecall.crypto.BadInputException;
import curvecall.crypto.protection.Protection;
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
  private final Protection protection;
  private final SecureRandom random;
  private final SeedExchange exchange;
  private final Hello hello;
  private KeyExchange.Offer offer;
  private byte[] serverCommitment;
  private byte[] seed = new byte[0];

  public ClientHandshake(Protection protection, String media, SecureRandom random) {
    this.protection = protection;
    this.random = random;
    long nonce = random.nextLong();
    exchange = new SeedExchange(SeedExchange.Role.CLIENT, nonce, random);
    offer = protection.ephemeral() ? null : protection.offer(random);
    byte[] keyMaterial = offer == null ? exchange.commitment() : offer.keyMaterial();
    hello = Hello.first(nonce, protection, media, keyMaterial);
  }

  public Hello hello() {
    return hello;
  }

  /** The answer to the server's round. Empty if that round is repeated or out of turn. */
  public Optional<Round> answer(Round round) throws BadInputException {
    if (offer != null || round.nonce() != hello.nonce()) {
      return Optional.empty();
    }
    if (serverCommitment == null && round.step() == Step.SERVER_COMMITS) {
      serverCommitment = round.content();
      return Optional.of(new Round(hello.nonce(), Step.CLIENT_REVEALS, exchange.share()));
    }
    if (serverCommitment != null && round.step() == Step.SERVER_REVEALS) {
      seed = exchange.seed(serverCommitment, round.content());
      offer = protection.onCurveFrom(seed).offer(random);
      return Optional.of(new Round(hello.nonce(), Step.CLIENT_OFFERS, offer.keyMaterial()));
    }
    return Optional.empty();
  }

  public Opener finish(Accept accept) throws BadInputException {
    if (offer == null) {
      throw new BadInputException("the server accepted before a curve was agreed");
    }
    byte[] rounds = seed.length == 0 ? seed : concatenate(seed, offer.keyMaterial());
    return offer.accept(accept.keyMaterial(), Messages.context(hello, accept.callId(), rounds));
  }

  /** The ephemeral curve's seed, which crossed the network in the clear; else empty. */
  public byte[] seed() {
    return seed.clone();
  }
}
