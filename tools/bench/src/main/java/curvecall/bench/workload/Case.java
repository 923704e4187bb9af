package curvecall.bench.workload;

import curvecall.bench.arithmetic.Arithmetic;
import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.curve.Curves;
import curvecall.crypto.engine.Engine;
import curvecall.crypto.protection.Protection;
import curvecall.crypto.protection.Suites;
import curvecall.crypto.suite.Suite;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** One thing to time. Curve arithmetic has no suite. The engine may be one of {@link Peers}. */
public record Case(String op, String suite, String curve, String engine, int bytes) {
  /**
   * Whether or not this host can run the engines. A peer has some operations, curves and suites.
   */
  public static List<Case> all(List<String> suites, List<String> curveNames, List<String> plugins)
      throws BadInputException {
    List<Curve> curves = new ArrayList<>();
    for (String name : curveNames) {
      curves.add(Curves.resolve(name));
    }
    List<Engine> engines = new ArrayList<>(Engine.BUILT_IN);
    for (String reference : plugins) {
      engines.add(Engine.named(reference));
    }
    List<Case> cases = new ArrayList<>();
    for (String op : Workload.OPERATIONS) {
      if (Workload.ON_PACKETS.contains(op)) {
        for (int bytes : Workload.lengths(op)) {
          for (String suite : suites) {
            cases.addAll(onPackets(op, Suites.named(suite), curves, engines, bytes));
          }
        }
      } else {
        for (Curve curve : curves) {
          labels(engines, curve, engine -> has(engine, curve, op), Peers.having(op, curve))
              .forEach(engine -> cases.add(new Case(op, null, curve.name(), engine, 0)));
        }
      }
    }
    return cases;
  }

  private static List<Case> onPackets(
      String op, Suite suite, List<Curve> curves, List<Engine> engines, int bytes)
      throws BadInputException {
    if (suite.curveUse() != Suite.CurveUse.EVERY_PACKET) {
      return Stream.concat(Stream.of(Protection.UNUSED), Peers.having(suite).stream())
          .map(engine -> new Case(op, suite.name(), Protection.UNUSED, engine, bytes))
          .toList();
    }
    List<Case> cases = new ArrayList<>();
    for (Curve curve : curves) {
      suite.check(curve, Engine.GENERIC);
      List<String> peers = curve.xOnly() ? List.of() : Peers.having(suite);
      labels(engines, curve, engine -> runs(suite, curve, engine), peers)
          .forEach(engine -> cases.add(new Case(op, suite.name(), curve.name(), engine, bytes)));
    }
    return cases;
  }

  private static boolean has(Engine engine, Curve curve, String op) {
    if (Workload.IN_STEPS.contains(op)) {
      return Arithmetic.exists(engine, curve);
    }
    return !op.startsWith("ecdsa") || !curve.xOnly();
  }

  private static boolean runs(Suite suite, Curve curve, Engine engine) {
    try {
      suite.check(curve, engine);
      return true;
    } catch (BadInputException refused) {
      return false;
    }
  }

  private static Stream<String> labels(
      List<Engine> engines, Curve curve, Predicate<Engine> able, List<String> peers) {
    Stream<Engine> supporting = engines.stream().filter(engine -> engine.supports(curve));
    return Stream.concat(supporting.filter(able).map(Engine::label), peers.stream());
  }
}
