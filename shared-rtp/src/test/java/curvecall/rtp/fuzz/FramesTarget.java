package curvecall.rtp.fuzz;

import static curvecall.rtp.fuzz.Target.require;

import curvecall.rtp.packet.FrameOpener;
import curvecall.rtp.packet.FrameSealer;
import curvecall.rtp.packet.RtpPacket;
import curvecall.rtp.packet.StreamDescription;
import curvecall.rtp.packet.StreamOpener.Status;
import curvecall.rtp.payload.MediaFormat;
import curvecall.rtp.payload.MediaPacket;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** With no cipher, so that any pieces can reach the parser of a frame's plain text. */
final class FramesTarget implements Target {
  private static final StreamDescription STREAM =
      new StreamDescription(new MediaFormat("VP8", 90_000, 1, 3000, 90_000), 7, 65_533, 0);

  @Override
  public List<byte[]> seeds() {
    List<ByteBuf> datagrams = new ArrayList<>();
    FrameSealer sealer = new FrameSealer(STREAM, 10, 14);
    for (int tick = 0; tick < 4; tick++) {
      MediaPacket last = new MediaPacket(tick, true, new byte[9]);
      var frame =
          tick == 0 ? List.of(last) : List.of(new MediaPacket(tick, false, new byte[5]), last);
      long seq = STREAM.firstSeq() + (long) datagrams.size();
      for (RtpPacket piece : sealer.seal((header, number, plain) -> plain, seq, frame)) {
        ByteBuf wire = Unpooled.buffer();
        piece.writeTo(wire);
        datagrams.add(wire);
      }
    }
    return List.of(Datagrams.join(datagrams));
  }

  @Override
  public void parse(byte[] input) {
    FrameOpener opener = new FrameOpener(STREAM, (header, seq, text) -> text);
    List<ByteBuf> datagrams = Datagrams.split(input);
    List<FrameOpener.Outcome> outcomes = new ArrayList<>();
    datagrams.forEach(each -> outcomes.addAll(opener.add(each, 0)));
    outcomes.addAll(opener.finish());
    Set<Long> opened = new HashSet<>();
    int pieces = 0;
    for (FrameOpener.Outcome outcome : outcomes) {
      for (FrameOpener.Piece piece : outcome.pieces()) {
        pieces++;
        require(outcome.status() != Status.OK || opened.add(piece.seq()), "a piece opens once");
      }
    }
    require(pieces == datagrams.size(), "each datagram has one outcome");
  }
}
