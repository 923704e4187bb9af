package curvecall.calls;

import curvecall.rtp.control.Topology;
import java.util.List;
import java.util.stream.IntStream;

/** The shapes of call that the tests make, by name. */
enum Flow {
  ONE_WAY,
  TWO_WAY,
  CONFERENCE,
  /** Party 1 speaks, and the others listen. */
  BROADCAST;

  Topology topology(int parties, boolean plays) {
    List<Integer> all = IntStream.rangeClosed(1, parties).boxed().toList();
    return switch (this) {
      case ONE_WAY -> new Topology(List.of(0), List.of(1), plays);
      case TWO_WAY -> new Topology(List.of(0, 1), List.of(0, 1), plays);
      case CONFERENCE -> new Topology(all, all, plays);
      case BROADCAST -> new Topology(List.of(1), all.subList(1, parties), plays);
    };
  }
}
