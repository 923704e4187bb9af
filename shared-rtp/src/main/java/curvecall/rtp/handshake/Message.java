package curvecall.rtp.handshake;

import curvecall.crypto.BadInputException;
import curvecall.crypto.protection.Protection;
import curvecall.rtp.packet.Route;
import curvecall.rtp.packet.StreamDescription;
import java.nio.ByteBuffer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The control messages. docs/reference/protocol.md has their order and their bytes. */
public sealed interface Message {
  int COOKIE_BYTES = 16;

  /** A time in a hello has 16 bits, and wraps. */
  int TIME_MASK = 0xffff;

  /**
   * Client: asks for a call. The cookie and the round trip are zero until the server has given a
   * cookie. {@code sentMs} tells the copies of a hello apart, so that the round trip is known even
   * if some are lost.
   */
  record Hello(
      long nonce,
      byte[] cookie,
      int sentMs,
      int roundTripMs,
      String curve,
      String suite,
      String media,
      byte[] keyMaterial,
      CallKind kind)
      implements Message {
    static Hello first(
        long nonce, Protection protection, String media, byte[] keyMaterial, CallKind kind) {
      String curve = protection.curveOnTheWire();
      String suite = protection.suiteOnTheWire();
      return new Hello(nonce, new byte[COOKIE_BYTES], 0, 0, curve, suite, media, keyMaterial, kind);
    }

    Hello sentAt(int ms) {
      return new Hello(nonce, cookie, ms, roundTripMs, curve, suite, media, keyMaterial, kind);
    }

    Hello withCookie(byte[] given, int measuredMs) {
      return new Hello(nonce, given, sentMs, measuredMs, curve, suite, media, keyMaterial, kind);
    }

    /** How long both ends wait before they first repeat a step of the handshake. */
    public int retryMs() {
      return RetryTimer.firstMs(roundTripMs);
    }
  }

  /** Server: asks for the hello again with this cookie, which proves the client's address. */
  record Cookie(long nonce, byte[] cookie, int helloSentMs) implements Message {}

  /** Either end: a step towards an ephemeral curve, between the hello and the accept. */
  record Round(long nonce, Step step, byte[] content) implements Message {}

  /** In their order. The client's commitment is in the hello. */
  enum Step {
    SERVER_COMMITS,
    CLIENT_REVEALS,
    SERVER_REVEALS,
    CLIENT_OFFERS
  }

  /** Server: the call is set up. */
  record Accept(long nonce, long callId, StreamDescription stream, byte[] keyMaterial)
      implements Message {}

  /** Server: the call cannot be made. */
  record Refuse(long nonce, String reason) implements Message {
    /** The smallest MTU that a call may use: the longest refusal must fit it. */
    public static final int MIN_MTU = 300;

    private static final int LONGEST_LIST = 200;

    public static Refuse offeringOnly(long nonce, Stream<String> names) {
      String all = names.distinct().collect(Collectors.joining(", "));
      String shown = all.length() > LONGEST_LIST ? all.substring(0, LONGEST_LIST) + "..." : all;
      return new Refuse(nonce, "it offers only " + shown);
    }
  }

  /** Client: keepalive and clock sample. The first one in phase PLAY starts the media. */
  record Probe(long callId, Phase phase, long clientSendNs) implements Message {}

  /** Server: answers a probe. The count is NOT_ENDED until the last packet has been sent. */
  record Reply(
      long callId,
      Phase phase,
      long clientSendNs,
      long serverReceiveNs,
      long serverSendNs,
      long packetsSent)
      implements Message {
    public static final long NOT_ENDED = -1;
  }

  /** Either end, or another party through the server: see {@link Notices}. */
  record Notice(long nonce, Route route, Topic topic, byte[] content) implements Message {}

  /** Either end: that notice has arrived. */
  record Receipt(long nonce, Route route, Topic topic) implements Message {}

  /** What a notice says. */
  enum Topic {
    /** A receiver's part of a key exchange. */
    OFFER,
    /** The sender's part. */
    ANSWER,
    /** This end has its keys. The server's notice holds a {@link KeyReport}. */
    KEYED,
    /** Server: all receivers are ready, so the client may send. */
    START,
    /** Client: it has sent its last packet. */
    END,
    /** Server, in a party's name: that party has vanished. */
    GONE
  }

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
