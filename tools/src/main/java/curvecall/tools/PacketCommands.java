package curvecall.tools;

import curvecall.crypto.BadInputException;
import curvecall.crypto.protection.Protection;
import curvecall.rtp.handshake.CallKind;
import curvecall.rtp.handshake.Messages;
import curvecall.rtp.packet.FrameSealer;
import curvecall.rtp.packet.RtpPacket;
import curvecall.rtp.payload.MediaFormat;
import curvecall.rtp.payload.MediaPacket;
import curvecall.rtp.payload.jpeg.JpegFragment;
import curvecall.rtp.payload.jpeg.JpegFrame;
import curvecall.rtp.payload.jpeg.JpegReader;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that help the runner to prepare a call's packets. */
final class PacketCommands {
  /** What a plain RTP packet holds over IPv4, as the client may pass it on. */
  private static final int LONGEST_PAYLOAD = 65_507 - RtpPacket.HEADER_BYTES;

  /**
   * The longest datagram of any handshake, the longest that carries --payload, and for each
   * protection the longest payload that fits --mtu. Sealed frames are cut, so any payload fits
   * them; theirs is the longest piece. {@code longest} is the longest payload that all can send.
   */
  record Lengths(int handshake, int datagram, List<Integer> maxPayloads, int longest) {}

  /** Why RFC 2435 cannot carry the frames, or null if it can. */
  record CutResult(String obstacle) {}

  private PacketCommands() {}

  /** Takes three names for each protection: its suite, curve and engine. */
  @Command
  static void fit(
      @Option(names = "--payload", required = true) int payload,
      @Option(names = "--mtu", required = true) int mtu,
      @Option(names = "--media", required = true) String media,
      @Option(names = "--codec", defaultValue = "PCMU") String codec,
      @Option(names = "--replay-parameters") String parameters,
      @Option(names = "--one-way", arity = "1", defaultValue = "true") boolean oneWay,
      @Parameters(arity = "3..*") List<String> names)
      throws IOException, BadInputException {
    List<Integer> maxPayloads = new ArrayList<>();
    int sealed = 0;
    int handshake = 0;
    int longest = LONGEST_PAYLOAD;
    var replay = parameters == null ? null : new MediaFormat.Replay(0, false, parameters);
    MediaFormat format = new MediaFormat(codec, 1, 1, 1, 1, replay);
    // All the other kinds lengthen the hello alike.
    CallKind kind = oneWay ? CallKind.ONE_WAY : CallKind.of(CallKind.Flow.TWO_WAY, false);
    for (int i = 0; i < names.size(); i += 3) {
      Protection protection = Protection.named(names.get(i), names.get(i + 1), names.get(i + 2));
      handshake = Math.max(handshake, Messages.longestHandshake(protection, media, format, kind));
      int room = mtu - RtpPacket.HEADER_BYTES;
      if (protection.sealsFrames()) {
        maxPayloads.add(Math.max(room - FrameSealer.PIECE_HEADER_BYTES, 0));
        sealed = Math.max(sealed, payload);
      } else {
        maxPayloads.add(protection.longestPayload(room));
        longest = Math.min(longest, protection.longestPayload(room));
        sealed = Math.max(sealed, protection.sealedLength(payload));
      }
    }
    Main.printJson(new Lengths(handshake, RtpPacket.HEADER_BYTES + sealed, maxPayloads, longest));
  }

  /**
   * Cuts a file's frames into RFC 2435 payloads. For each size, FILE.SIZE gets every payload after
   * its marker (1 byte) and its length (2 bytes).
   */
  @Command(name = "cut-jpeg")
  static void cutJpeg(
      @Parameters(index = "0") Path file,
      @Parameters(index = "1..*", arity = "1..*") List<Integer> sizes)
      throws IOException {
    try {
      for (int size : sizes) {
        cut(file, size);
      }
      Main.printJson(new CutResult(null));
    } catch (BadInputException e) {
      Main.printJson(new CutResult(e.getMessage()));
    }
  }

  private static void cut(Path file, int size) throws IOException, BadInputException {
    Path cut = Path.of(file + "." + size);
    try (JpegReader reader = new JpegReader(Files.newInputStream(file));
        var out = new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(cut)))) {
      for (JpegFrame frame = reader.next(); frame != null; frame = reader.next()) {
        for (MediaPacket packet : JpegFragment.split(frame, 0, size)) {
          out.writeBoolean(packet.marker());
          out.writeShort(packet.payload().length);
          out.write(packet.payload());
        }
      }
      if (out.size() == 0) {
        throw new BadInputException("no frames");
      }
    }
  }
}
