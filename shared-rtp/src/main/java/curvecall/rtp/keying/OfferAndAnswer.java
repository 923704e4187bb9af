package curvecall.rtp.keying;

import static org.bouncycastle.util.Arrays.concatenate;

import curvecall.crypto.BadInputException;
import curvecall.crypto.protection.Protection;
import curvecall.crypto.suite.KeyExchange;
import curvecall.crypto.suite.Suite;
import curvecall.rtp.control.Message.Notice;
import curvecall.rtp.control.Topic;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Set;

/**
 * A suite's {@link KeyExchange} for each stream. A listener makes one offer to all its speakers,
 * and a speaker answers each listener's. A party that vanishes meanwhile is left without keys.
 */
record OfferAndAnswer(Protection protection) implements KeyAgreement {
  @Override
  public Keys agree(Legs legs, Signalling signalling) throws IOException, BadInputException {
    SecureRandom random = new SecureRandom();
    if (!protection.ephemeral()) {
      return exchange(protection, new byte[0], legs, signalling, random);
    }
    if (legs.arePastTheServer()) {
      throw new BadInputException("the parties of this conference need one fixed curve");
    }
    byte[] seed = new SeedExchange(legs, signalling, random).agree();
    return exchange(protection.onCurveFrom(seed), seed, legs, signalling, random);
  }

  private static Keys exchange(
      Protection agreed, byte[] seed, Legs legs, Signalling signalling, SecureRandom random)
      throws IOException, BadInputException {
    Suite suite = agreed.suite();
    KeyExchange exchange = legs.arePastTheServer() ? suite.partyKeyExchange(random) : suite;
    Set<Integer> listeners = new HashSet<>(legs.sealsFor());
    Set<Integer> speakers = new HashSet<>(legs.opensFrom());
    Keys keys = new Keys(new HashMap<>(), new HashMap<>(), flights(legs, seed), seed);
    KeyExchange.Offer offer = null;
    if (!speakers.isEmpty()) {
      offer = exchange.offer(agreed.newGroup(), random);
      signalling.send(legs.peer(), Topic.OFFER, offer.keyMaterial());
    }
    while (!listeners.isEmpty() || !speakers.isEmpty()) {
      Notice notice = signalling.receive();
      int other = notice.route().from();
      if (notice.topic() == Topic.OFFER && listeners.remove(other)) {
        byte[] context = context(signalling, seed, legs.self(), other, notice.content());
        var answer = exchange.answer(agreed.newGroup(), notice.content(), context, random);
        keys.sealers().put(other, answer.sealer());
        signalling.send(other, Topic.ANSWER, answer.keyMaterial());
      } else if (notice.topic() == Topic.ANSWER && speakers.remove(other)) {
        byte[] context = context(signalling, seed, other, legs.self(), offer.keyMaterial());
        keys.openers().put(other, offer.accept(notice.content(), context));
      } else if (notice.topic() == Topic.GONE) {
        listeners.remove(other);
        speakers.remove(other);
      }
    }
    return keys;
  }

  /** It names the speaker and the listener, so that no two streams share a key. */
  private static byte[] context(
      Signalling signalling, byte[] seed, int speaker, int listener, byte[] offered) {
    byte[] route = {(byte) speaker, (byte) listener};
    return concatenate(signalling.binding(), route, seed, offered);
  }

  /** As a party counts them. Each offer's answer is one flight more. */
  private static int flights(Legs legs, byte[] seed) {
    if (legs.arePastTheServer()) {
      return 4; // an offer and its answer each cross two links
    }
    int ofTheSeed = seed.length == 0 ? 0 : SeedExchange.FLIGHTS;
    int ownOffer = legs.opensFrom().isEmpty() ? 0 : ofTheSeed + 1;
    int serversOffer = legs.sealsFor().isEmpty() ? 0 : Math.max(ofTheSeed, 2);
    return Math.max(ownOffer, serversOffer) + 1;
  }
}
