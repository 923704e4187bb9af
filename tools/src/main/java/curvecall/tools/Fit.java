package curvecall.tools;

import curvecall.crypto.BadInputException;
import curvecall.crypto.protection.Protection;
import curvecall.rtp.handshake.Messages;
import curvecall.rtp.packet.RtpPacket;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * The longest datagrams under any of the given protections: of the handshake, and for each payload
 * length.
 */
@Command(name = "fit")
final class Fit implements Callable<Integer> {
  @Option(names = "--payload", required = true)
  private List<Integer> payloads;

  @Option(names = "--media", required = true)
  private String media;

  /** Suite, curve and engine, again and again. */
  @Parameters(arity = "3..*")
  private List<String> names;

  @Override
  public Integer call() throws IOException, BadInputException {
    Map<Integer, Integer> longest = new TreeMap<>();
    int handshake = 0;
    for (int i = 0; i < names.size(); i += 3) {
      Protection protection = Protection.named(names.get(i), names.get(i + 1), names.get(i + 2));
      handshake = Math.max(handshake, Messages.longestHandshake(protection, media));
      for (int payload : payloads) {
        longest.merge(
            payload, RtpPacket.HEADER_BYTES + protection.sealedLength(payload), Math::max);
      }
    }
    return Main.printJson(Map.of("handshake", handshake, "packets", longest));
  }
}
