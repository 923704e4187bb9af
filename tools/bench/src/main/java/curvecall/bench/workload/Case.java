package curvecall.bench.workload;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.curve.Curves;
import curvecall.crypto.engine.Engine;
import curvecall.crypto.protection.Protection;
import curvecall.crypto.protection.Suites;
import curvecall.crypto.suite.Suite;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** One thing to time. Curve arithmetic has no suite. The engine may be one of {@link Peers}. */
public record Case(String op, String suite, String curve, String engine, int bytes) {
  /** Our engines have all the operations; a peer has some, on some curves or suites. */
  public static List<Case> all(List<String> suites, List<String> curveNames)
      throws BadInputException {
    List<Curve> curves = new ArrayList<>();
    for (String name : curveNames) {
      curves.add(Curves.resolve(name));
    }
    List<Case> cases = new ArrayList<>();
    for (String op : Workload.OPERATIONS) {
      if (Workload.ON_PACKETS.contains(op)) {
        for (int bytes : Workload.lengths(op)) {
          for (String suite : suites) {
            cases.addAll(onPackets(op, Suites.named(suite), curves, bytes));
          }
        }
      } else {
        for (Curve curve : curves) {
          engines(curve, Peers.having(op, curve))
              .forEach(engine -> cases.add(new Case(op, null, curve.name(), engine, 0)));
        }
      }
    }
    return cases;
  }

  private static List<Case> onPackets(String op, Suite suite, List<Curve> curves, int bytes)
      throws BadInputException {
    if (suite.curveUse() != Suite.CurveUse.EVERY_PACKET) {
      return Stream.concat(Stream.of(Protection.UNUSED), Peers.having(suite).stream())
          .map(engine -> new Case(op, suite.name(), Protection.UNUSED, engine, bytes))
          .toList();
    }
    List<Case> cases = new ArrayList<>();
    for (Curve curve : curves) {
      suite.check(curve);
      engines(curve, Peers.having(suite))
          .forEach(engine -> cases.add(new Case(op, suite.name(), curve.name(), engine, bytes)));
    }
    return cases;
  }

  private static Stream<String> engines(Curve curve, List<String> peers) {
    return Stream.concat(Engine.supporting(curve).map(Engine::label), peers.stream());
  }
}
