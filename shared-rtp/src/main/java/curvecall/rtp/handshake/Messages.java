package curvecall.rtp.handshake;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.bouncycastle.util.Arrays.concatenate;

import curvecall.crypto.BadInputException;
import curvecall.crypto.protection.Protection;
import curvecall.rtp.handshake.CallKind.Flow;
import curvecall.rtp.handshake.Message.Accept;
import curvecall.rtp.handshake.Message.Cookie;
import curvecall.rtp.handshake.Message.Hello;
import curvecall.rtp.handshake.Message.Notice;
import curvecall.rtp.handshake.Message.Phase;
import curvecall.rtp.handshake.Message.Probe;
import curvecall.rtp.handshake.Message.Receipt;
import curvecall.rtp.handshake.Message.Refuse;
import curvecall.rtp.handshake.Message.Reply;
import curvecall.rtp.handshake.Message.Round;
import curvecall.rtp.handshake.Message.Step;
import curvecall.rtp.handshake.Message.Topic;
import curvecall.rtp.packet.Route;
import curvecall.rtp.packet.StreamDescription;
import curvecall.rtp.payload.MediaFormat;
import curvecall.rtp.payload.MediaFormat.Replay;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.stream.Stream;

/** Control messages as datagrams: type, version, fields, and a tag under the call key. */
public final class Messages {
  static final int VERSION = 2;

  // First bytes that RFC 7983 gives to none of RTP, STUN, DTLS and their like.
  private static final int HELLO = 4;
  private static final int COOKIE = 5;
  private static final int ACCEPT = 6;
  private static final int REFUSE = 7;
  private static final int PROBE = 8;
  private static final int REPLY = 9;
  private static final int ROUND = 10;
  private static final int NOTICE = 11;
  private static final int RECEIPT = 12;

  /** Pads a probe to its reply's size, so both take as long to send, and nothing is amplified. */
  private static final int PROBE_PADDING = 3 * Long.BYTES;

  private Messages() {}

  public static ByteBuf encode(Message message, CallKey key) {
    ByteBuf out = Unpooled.buffer();
    if (message instanceof Hello m) {
      start(out, HELLO, m.nonce()).writeBytes(m.cookie());
      out.writeShort(m.sentMs()).writeShort(m.roundTripMs());
      writeRequest(out, m);
    } else if (message instanceof Cookie m) {
      start(out, COOKIE, m.nonce()).writeBytes(m.cookie()).writeShort(m.helloSentMs());
    } else if (message instanceof Round m) {
      writeField(start(out, ROUND, m.nonce()), m.step());
      writeField(out, m.content());
    } else if (message instanceof Accept m) {
      writeStream(start(out, ACCEPT, m.nonce()).writeLong(m.callId()), m.stream());
      writeField(out, m.keyMaterial());
      writeReplay(out, m.stream().format().replay());
    } else if (message instanceof Notice m) {
      writeField(writeRoute(start(out, NOTICE, m.nonce()), m.route()), m.topic());
      writeField(out, m.content());
    } else if (message instanceof Receipt m) {
      writeField(writeRoute(start(out, RECEIPT, m.nonce()), m.route()), m.topic());
    } else if (message instanceof Refuse m) {
      writeField(start(out, REFUSE, m.nonce()), m.reason().getBytes(UTF_8));
    } else if (message instanceof Probe m) {
      writeField(start(out, PROBE, m.callId()), m.phase());
      out.writeLong(m.clientSendNs()).writeZero(PROBE_PADDING);
    } else if (message instanceof Reply m) {
      writeField(start(out, REPLY, m.callId()), m.phase());
      out.writeLong(m.clientSendNs())
          .writeLong(m.serverReceiveNs())
          .writeLong(m.serverSendNs())
          .writeLong(m.packetsSent());
    }
    return key.sign(out);
  }

  /** Checks the tag before it reads any field. */
  public static Message decode(ByteBuf datagram, CallKey key) throws BadInputException {
    int length = datagram.readableBytes() - CallKey.TAG_BYTES;
    if (length < 2) {
      throw new BadInputException("too short for a control message");
    }
    ByteBuf in = datagram.slice(datagram.readerIndex(), length);
    if (!key.hasSigned(datagram)) {
      throw new BadInputException("not signed with the call key");
    }
    try {
      int type = in.readUnsignedByte();
      if (in.readUnsignedByte() != VERSION) {
        throw new BadInputException("another version of the protocol");
      }
      long id = in.readLong();
      return switch (type) {
        case HELLO ->
            new Hello(
                id,
                readCookie(in),
                in.readUnsignedShort(),
                in.readUnsignedShort(),
                readText(in),
                readText(in),
                readText(in),
                readField(in),
                readKind(in));
        case COOKIE -> new Cookie(id, readCookie(in), in.readUnsignedShort());
        case ROUND -> new Round(id, Step.valueOf(readText(in)), readField(in));
        case ACCEPT -> readAccept(id, in);
        case NOTICE -> new Notice(id, readRoute(in), Topic.valueOf(readText(in)), readField(in));
        case RECEIPT -> new Receipt(id, readRoute(in), Topic.valueOf(readText(in)));
        case REFUSE -> new Refuse(id, readText(in));
        case PROBE -> readProbe(id, in);
        case REPLY ->
            new Reply(
                id,
                Phase.valueOf(readText(in)),
                in.readLong(),
                in.readLong(),
                in.readLong(),
                in.readLong());
        default -> throw new BadInputException("an unknown control message");
      };
    } catch (IndexOutOfBoundsException | IllegalArgumentException e) {
      throw new BadInputException("a malformed control message");
    }
  }

  /**
   * What a suite's keys are bound to: what the hello asks for, the server's own random id, and what
   * any rounds agreed.
   */
  static byte[] context(Hello hello, long callId, byte[] rounds) {
    ByteBuf out = Unpooled.buffer().writeByte(VERSION).writeLong(hello.nonce()).writeLong(callId);
    writeRequest(out, hello);
    return ByteBufUtil.getBytes(out.writeBytes(rounds));
  }

  /** The same for the keys from the client to the server. No other context begins like it. */
  static byte[] uplinkContext(byte[] context) {
    return concatenate("uplink".getBytes(UTF_8), context);
  }

  /** The longest message of a call's set-up, which has to fit the MTU like any packet. */
  public static int longestHandshake(
      Protection protection, String media, MediaFormat format, CallKind kind) {
    byte[] key = new byte[protection.keyMaterialLength()];
    StreamDescription stream = new StreamDescription(format, 0, 0, 0);
    CallKey any = new CallKey(new byte[1]);
    return Math.max(
        encode(Hello.first(0, protection, media, key, kind), any).readableBytes(),
        encode(new Accept(0, 0, stream, key), any).readableBytes());
  }

  private static ByteBuf start(ByteBuf out, int type, long id) {
    return out.writeByte(type).writeByte(VERSION).writeLong(id);
  }

  private static void writeRequest(ByteBuf out, Hello hello) {
    Stream.of(hello.curve(), hello.suite(), hello.media())
        .forEach(text -> writeField(out, text.getBytes(UTF_8)));
    writeField(out, hello.keyMaterial());
    // A one-way call leaves it out.
    if (!hello.kind().equals(CallKind.ONE_WAY)) {
      CallKind kind = hello.kind();
      out.writeByte(kind.flow().name().charAt(0)).writeBoolean(kind.setupOnly());
      out.writeLong(kind.conference()).writeByte(kind.party()).writeByte(kind.parties());
    }
  }

  private static CallKind readKind(ByteBuf in) {
    if (!in.isReadable()) {
      return CallKind.ONE_WAY;
    }
    int initial = in.readUnsignedByte();
    Flow flow =
        Stream.of(Flow.values())
            .filter(each -> each.name().charAt(0) == initial)
            .findFirst()
            .orElseThrow(IllegalArgumentException::new);
    return new CallKind(
        flow, in.readBoolean(), in.readLong(), in.readUnsignedByte(), in.readUnsignedByte());
  }

  private static ByteBuf writeRoute(ByteBuf out, Route route) {
    return out.writeByte(route.from()).writeByte(route.to());
  }

  private static Route readRoute(ByteBuf in) {
    return new Route(in.readUnsignedByte(), in.readUnsignedByte());
  }

  private static void writeStream(ByteBuf out, StreamDescription stream) {
    MediaFormat format = stream.format();
    writeField(out, format.codec().getBytes(UTF_8));
    out.writeInt(format.clockRate())
        .writeByte(format.channels())
        .writeDouble(format.ticksPerUnit())
        .writeLong(format.ticks());
    out.writeInt(stream.ssrc())
        .writeShort(stream.firstSeq())
        .writeInt((int) stream.firstTimestamp());
  }

  /** It comes last, where release 0.2.0 ignores it. */
  private static void writeReplay(ByteBuf out, Replay replay) {
    if (replay != null) {
      out.writeByte(replay.payloadType()).writeBoolean(replay.video());
      writeField(out, replay.parameters().getBytes(UTF_8));
    }
  }

  private static Probe readProbe(long callId, ByteBuf in) {
    Probe probe = new Probe(callId, Phase.valueOf(readText(in)), in.readLong());
    in.skipBytes(PROBE_PADDING);
    return probe;
  }

  private static Accept readAccept(long nonce, ByteBuf in) throws BadInputException {
    long callId = in.readLong();
    String codec = readText(in);
    int clockRate = in.readInt();
    int channels = in.readUnsignedByte();
    double ticksPerUnit = in.readDouble();
    long ticks = in.readLong();
    int ssrc = in.readInt();
    int firstSeq = in.readUnsignedShort();
    long firstTimestamp = in.readUnsignedInt();
    byte[] keyMaterial = readField(in);
    Replay replay =
        in.isReadable() ? new Replay(in.readUnsignedByte(), in.readBoolean(), readText(in)) : null;
    MediaFormat format = new MediaFormat(codec, clockRate, channels, ticksPerUnit, ticks, replay);
    if (!format.playable()) {
      throw new BadInputException("a control message with an impossible stream");
    }
    return new Accept(
        nonce, callId, new StreamDescription(format, ssrc, firstSeq, firstTimestamp), keyMaterial);
  }

  private static void writeField(ByteBuf out, Enum<?> constant) {
    writeField(out, constant.name().getBytes(UTF_8));
  }

  private static void writeField(ByteBuf out, byte[] field) {
    out.writeShort(field.length).writeBytes(field);
  }

  private static byte[] readField(ByteBuf in) {
    return ByteBufUtil.getBytes(in.readSlice(in.readUnsignedShort()));
  }

  private static String readText(ByteBuf in) {
    return new String(readField(in), UTF_8);
  }

  private static byte[] readCookie(ByteBuf in) {
    return ByteBufUtil.getBytes(in.readSlice(Message.COOKIE_BYTES));
  }
}
