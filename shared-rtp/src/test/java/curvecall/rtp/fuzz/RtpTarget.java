package curvecall.rtp.fuzz;

import static curvecall.rtp.fuzz.Target.require;

import curvecall.rtp.packet.StreamDescription;
import curvecall.rtp.packet.StreamOpener;
import curvecall.rtp.payload.MediaFormat;
import curvecall.rtp.payload.MediaPacket;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** With no cipher, so that any packet can reach the replay window and move it. */
final class RtpTarget implements Target {
  private static final StreamDescription STREAM =
      new StreamDescription(new MediaFormat("PCMU", 8000, 1, 160, 8000), 7, 65_534, 0);

  @Override
  public List<byte[]> seeds() {
    List<ByteBuf> datagrams = new ArrayList<>();
    for (long seq : new long[] {65_534, 65_537, 65_535, 65_535, 80_000}) {
      ByteBuf wire = Unpooled.buffer();
      MediaPacket media = new MediaPacket(seq, false, new byte[24]);
      STREAM.seal((header, number, payload) -> payload, seq, media).writeTo(wire);
      datagrams.add(wire);
    }
    return List.of(Datagrams.join(datagrams));
  }

  @Override
  public void parse(byte[] input) {
    StreamOpener opener = new StreamOpener(STREAM, (header, seq, payload) -> payload);
    Set<Long> opened = new HashSet<>();
    for (ByteBuf datagram : Datagrams.split(input)) {
      StreamOpener.Outcome outcome = opener.open(datagram);
      if (outcome.status() == StreamOpener.Status.OK) {
        require(opened.add(outcome.seq()), "a packet opens once");
        require(outcome.seq() >= STREAM.firstSeq(), "nothing comes before the first packet");
        require((short) outcome.seq() == datagram.getShort(2), "the number is the header's");
      } else if (outcome.status() == StreamOpener.Status.DUPLICATE) {
        require(opened.contains(outcome.seq()), "a duplicate was opened before");
      }
    }
  }
}
