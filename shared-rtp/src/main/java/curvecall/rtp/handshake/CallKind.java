package curvecall.rtp.handshake;

import curvecall.crypto.protection.Protection;
import curvecall.crypto.suite.Forwarding;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What a hello asks for. In a conference, the caller is one party of so many, and all give the same
 * random id. Otherwise it is party 1 of 1.
 */
public record CallKind(Flow flow, boolean setupOnly, long conference, int party, int parties) {
  public static final int MOST_PARTIES = 32;
  public static final CallKind ONE_WAY = of(Flow.ONE_WAY, false);

  /** Where the media goes. */
  public enum Flow {
    ONE_WAY,
    TWO_WAY,
    CONFERENCE
  }

  public CallKind {
    boolean fits = flow == Flow.CONFERENCE ? parties > 1 : parties == 1;
    if (!fits || party < 1 || party > parties || parties > MOST_PARTIES) {
      throw new IllegalArgumentException("there is no party %d of %d".formatted(party, parties));
    }
  }

  public static CallKind of(Flow flow, boolean setupOnly) {
    return new CallKind(flow, setupOnly, 0, 1, 1);
  }

  /** False where only the parties of a conference agree keys, and the server gets none. */
  public boolean keysWithServer(Protection protection) {
    return flow != Flow.CONFERENCE || protection.suite().forwarding() == Forwarding.HOP_BY_HOP;
  }

  /** False for a one-way call on our own handshake, which needs no {@link Notices}. */
  public boolean usesNotices(Protection protection) {
    return !equals(ONE_WAY) || protection.suite().inBandHandshake() != null;
  }

  /** The other parties, from the next one round to the one before. */
  public List<Integer> others() {
    return IntStream.range(party, party + parties - 1).mapToObj(n -> n % parties + 1).toList();
  }
}
