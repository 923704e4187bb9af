package curvecall.rtp.handshake;

import static org.bouncycastle.util.Arrays.concatenate;

import curvecall.crypto.BadInputException;
import curvecall.crypto.protection.Protection;
import curvecall.crypto.suite.InBandHandshake;
import curvecall.crypto.suite.KeyExchange;
import curvecall.crypto.suite.Opener;
import curvecall.crypto.suite.Sealer;
import curvecall.rtp.handshake.Message.Accept;
import curvecall.rtp.handshake.Message.Hello;
import curvecall.rtp.handshake.Message.Round;
import curvecall.rtp.handshake.Message.Step;
import curvecall.rtp.packet.StreamDescription;
import java.security.SecureRandom;

/**
 * The server's side of {@link ClientHandshake}, as a state machine. It takes a seed and a key from
 * a caller, never a curve. Its steps do curve arithmetic, so they must not run on the event loop.
 */
public final class ServerHandshake {
  private final Hello hello;
  private final long callId;
  private final StreamDescription stream;
  private final SecureRandom random;
  private final Protection protection;
  private SeedExchange exchange;
  private Protection derived;
  private Step awaited;
  private byte[] seed;
  private Sealer sealer;
  private byte[] context;
  private KeyExchange.Offer uplink;

  public ServerHandshake(
      Protection protection,
      Hello hello,
      long callId,
      StreamDescription stream,
      SecureRandom random) {
    this.protection = protection;
    this.hello = hello;
    this.callId = callId;
    this.stream = stream;
    this.random = random;
  }

  /** An accept, or for an ephemeral curve the first round. */
  public Message answerHello() throws BadInputException {
    InBandHandshake inBand = protection.suite().inBandHandshake();
    if (inBand != null) {
      return new Accept(hello.nonce(), callId, stream, inBand.fingerprint());
    }
    if (!hello.kind().keysWithServer(protection)) {
      if (protection.ephemeral()) {
        throw new BadInputException("the parties of this conference need one fixed curve");
      }
      return new Accept(hello.nonce(), callId, stream, new byte[0]);
    }
    if (!protection.ephemeral()) {
      return accept(protection, hello.keyMaterial(), new byte[0]);
    }
    exchange = new SeedExchange(SeedExchange.Role.SERVER, hello.nonce(), random);
    awaited = Step.CLIENT_REVEALS;
    return new Round(hello.nonce(), Step.SERVER_COMMITS, exchange.commitment());
  }

  /** The client's round that must come next, or null once the call is accepted. */
  public Step awaited() {
    return awaited;
  }

  /**
   * Derives the curve once its seed is known, so that both ends can do so at the same time. Returns
   * whether there is a curve by now.
   */
  public boolean deriveEarly() {
    if (seed != null && derived == null) {
      derived = protection.onCurveFrom(seed);
    }
    return derived != null;
  }

  /** Takes the content of the awaited round. */
  public Message answerRound(byte[] content) throws BadInputException {
    if (awaited == Step.CLIENT_OFFERS) {
      deriveEarly();
      return accept(derived, content, concatenate(seed, content));
    }
    seed = exchange.seed(hello.keyMaterial(), content);
    awaited = Step.CLIENT_OFFERS;
    return new Round(hello.nonce(), Step.SERVER_REVEALS, exchange.share());
  }

  /** Once the call is accepted, begins the exchange for the client's own stream. */
  public byte[] offerUplink() {
    uplink = (derived == null ? protection : derived).offer(random);
    return uplink.keyMaterial();
  }

  public Opener acceptUplink(byte[] answered) throws BadInputException {
    return uplink.accept(answered, Messages.uplinkContext(context));
  }

  /** Null until the call is accepted, and if the accept brings the server no keys. */
  public Sealer sealer() {
    return sealer;
  }

  private Accept accept(Protection agreed, byte[] offered, byte[] rounds) throws BadInputException {
    context = Messages.context(hello, callId, rounds);
    KeyExchange.Answer answer = agreed.answer(offered, context, random);
    awaited = null;
    sealer = answer.sealer();
    return new Accept(hello.nonce(), callId, stream, answer.keyMaterial());
  }
}
