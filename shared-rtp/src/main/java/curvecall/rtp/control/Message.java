package curvecall.rtp.control;

import curvecall.crypto.BadInputException;
import curvecall.crypto.protection.Protection;
import curvecall.rtp.packet.Route;
import curvecall.rtp.packet.StreamDescription;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The control messages. shared-rtp/README.md has their order and their bytes. The nonce, which the
 * client draws, tells one party's connection from any other.
 */
public sealed interface Message {
  int COOKIE_BYTES = 16;

  /** A time in a hello has 16 bits, and wraps. */
  int TIME_MASK = 0xffff;

  long nonce();

  /** Those that it carries. */
  default List<Notice> notices() {
    return List.of();
  }

  /** What all the parties of one call ask for. They draw its id together. */
  record Request(long callId, Topology topology, String curve, String suite, String media) {
    public static Request of(long callId, Topology topology, Protection protection, String media) {
      return new Request(
          callId, topology, protection.curveOnTheWire(), protection.suiteOnTheWire(), media);
    }
  }

  /**
   * Client: asks for a place in a call. The cookie and the round trip are zero until the server has
   * given a cookie. {@code sentMs} tells the copies of a hello apart, so that the round trip is
   * known even if some are lost.
   */
  record Hello(
      long nonce,
      byte[] cookie,
      int sentMs,
      int roundTripMs,
      Request request,
      int party,
      List<Notice> notices)
      implements Message {
    /** One for each layer of a stacked suite. */
    public static final int MOST_NOTICES = 2;

    public Hello {
      if (party < 1 || party > request.topology().parties()) {
        throw new IllegalArgumentException("the call has no party " + party);
      }
    }

    public static Hello first(long nonce, Request request, int party, List<Notice> notices) {
      return new Hello(nonce, new byte[COOKIE_BYTES], 0, 0, request, party, notices);
    }

    Hello sentAt(int ms) {
      return new Hello(nonce, cookie, ms, roundTripMs, request, party, notices);
    }

    Hello withCookie(byte[] given, int measuredMs) {
      return new Hello(nonce, given, sentMs, measuredMs, request, party, notices);
    }

    public boolean hasCookie() {
      return !Arrays.equals(cookie, new byte[COOKIE_BYTES]);
    }

    /** How long both ends wait before they first repeat a step of the handshake. */
    public int retryMs() {
      return RetryTimer.firstMs(roundTripMs);
    }
  }

  /** A hello in another version of the protocol, of which only this much can be read. */
  record ForeignHello(long nonce, int version) implements Message {
    /** No longer than any hello, so that it amplifies nothing. */
    public Refuse refusal() {
      String reason = "it has protocol " + Messages.VERSION + ": update both ends";
      return new Refuse(nonce, reason, version);
    }
  }

  /** Server: asks for the hello again with this cookie, which proves the client's address. */
  record Cookie(long nonce, byte[] cookie, int helloSentMs) implements Message {}

  /** Server: the party has its place. All the call's streams follow from this one's description. */
  record Accept(long nonce, StreamDescription stream, List<Notice> notices) implements Message {}

  /** Server: the call cannot be made. Every version lays it out alike, and reads it in its own. */
  record Refuse(long nonce, String reason, int version) implements Message {
    /** The smallest MTU that a call may use: the longest refusal must fit it. */
    public static final int MIN_MTU = 300;

    private static final int LONGEST_LIST = 200;

    public Refuse(long nonce, String reason) {
      this(nonce, reason, Messages.VERSION);
    }

    public static Refuse offeringOnly(long nonce, Stream<String> names) {
      String all = names.distinct().collect(Collectors.joining(", "));
      String shown = all.length() > LONGEST_LIST ? all.substring(0, LONGEST_LIST) + "..." : all;
      return new Refuse(nonce, "it offers only " + shown);
    }
  }

  /**
   * Client: keepalive and clock sample. The first one in phase PLAY asks for the media. It passes
   * on the round trip of the last that was answered, or 0.
   */
  record Probe(long nonce, Phase phase, long clientSendNs, long roundTripNs) implements Message {}

  /** Server: answers a probe. The count is NOT_ENDED until the last packet has been sent. */
  record Reply(
      long nonce,
      Phase phase,
      long clientSendNs,
      long serverReceiveNs,
      long serverSendNs,
      long packetsSent)
      implements Message {
    public static final long NOT_ENDED = -1;
  }

  /** Either end, or another party through the server: see {@link Channel}. */
  record Notice(long nonce, int seq, Route route, Topic topic, byte[] content) implements Message {
    @Override
    public List<Notice> notices() {
      return List.of(this);
    }

    public Receipt receipt() {
      return new Receipt(nonce, seq, route);
    }
  }

  /** Either end: that notice has arrived. The route tells it from a receipt that was sent back. */
  record Receipt(long nonce, int seq, Route route) implements Message {}

  /** When the server had its keys, by its own clock, and what it sent to agree them. */
  record KeyReport(long keysNs, long datagrams, long bytes) {
    private static final int BYTES = 3 * Long.BYTES;

    public static KeyReport decode(byte[] content) throws BadInputException {
      if (content.length != BYTES) {
        throw new BadInputException("the server's report on its keys has the wrong length");
      }
      ByteBuffer in = ByteBuffer.wrap(content);
      return new KeyReport(in.getLong(), in.getLong(), in.getLong());
    }

    public byte[] encode() {
      return ByteBuffer.allocate(BYTES).putLong(keysNs).putLong(datagrams).putLong(bytes).array();
    }
  }

  /** How far the client has got. */
  enum Phase {
    SYNC,
    PLAY,
    DRAIN,
    BYE
  }
}
