package curvecall.tools;

import curvecall.crypto.BadInputException;
import curvecall.crypto.protection.Protection;
import curvecall.rtp.handshake.Messages;
import curvecall.rtp.packet.RtpPacket;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Tells the runner what fits an MTU under each of the given protections. */
@Command(name = "fit")
final class Fit implements Callable<Integer> {
  @Option(names = "--payload", required = true)
  private int payload;

  @Option(names = "--mtu", required = true)
  private int mtu;

  @Option(names = "--media", required = true)
  private String media;

  /** Three names for each protection: its suite, curve and engine. */
  @Parameters(arity = "3..*")
  private List<String> names;

  /** The longest datagram of any handshake, and of --payload; each protection's room. */
  record Lengths(int handshake, int datagram, List<Integer> maxPayloads) {}

  @Override
  public Integer call() throws IOException, BadInputException {
    List<Integer> maxPayloads = new ArrayList<>();
    int sealed = 0;
    int handshake = 0;
    for (int i = 0; i < names.size(); i += 3) {
      Protection protection = Protection.named(names.get(i), names.get(i + 1), names.get(i + 2));
      handshake = Math.max(handshake, Messages.longestHandshake(protection, media));
      sealed = Math.max(sealed, protection.sealedLength(payload));
      maxPayloads.add(protection.longestPayload(mtu - RtpPacket.HEADER_BYTES));
    }
    return Main.printJson(new Lengths(handshake, RtpPacket.HEADER_BYTES + sealed, maxPayloads));
  }
}
