package curvecall.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.curve.Curves;
import curvecall.crypto.curve.Scalar;
import curvecall.crypto.engine.Engine;
import curvecall.crypto.engine.tuned.TunedEdwards;
import curvecall.crypto.protection.Protection;
import curvecall.crypto.protection.Suites;
import curvecall.crypto.suite.rsa.RsaLoopback;
import java.io.IOException;
import java.io.InputStream;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What {@code curvecall reproduce} wants measured, and the primes of its RSA keys by size. */
record Entrants(List<Entrant> entrants, Map<String, List<String>> primes) {
  /** The subject is a curve, or for DSA and RSA a size. Sealing and opening are by ECIES or RSA. */
  record Entrant(String op, String subject, String engine, int bytes) {}

  static Entrants read(InputStream json) throws IOException {
    return new ObjectMapper().readValue(json, Entrants.class);
  }

  List<Workload> workloads() throws Exception {
    List<Workload> workloads = new ArrayList<>();
    for (Entrant entrant : entrants) {
      workloads.add(workload(entrant));
    }
    return workloads;
  }

  /** Of a message that was really sealed, and that opened again. */
  List<Integer> sealedLengths() throws BadInputException {
    List<Integer> lengths = new ArrayList<>();
    for (Entrant entrant : entrants) {
      Protection.BothEnds call = rehearse(entrant);
      byte[] sealed = call.sealer().seal(Packets.header(0), 0, new byte[entrant.bytes]);
      call.opener().open(Packets.header(0), 0, sealed);
      lengths.add(sealed.length);
    }
    return lengths;
  }

  private Workload workload(Entrant entrant) throws Exception {
    return switch (entrant.engine) {
      case "affine", "affine-special", "projective", "projective-special" -> {
        Curve curve = Curves.named(entrant.subject);
        yield Own.workload(
            entrant.op, Textbook.named(entrant.engine, curve), Engine.GENERIC.group(curve));
      }
      case "edwards" -> edwards(entrant.op);
      case "dsa" -> Dsa.workload(entrant.op, Integer.parseInt(entrant.subject));
      case "rsa" -> rsa(entrant);
      default -> Workload.of(entrant.op, "ecies", entrant.subject, entrant.engine, entrant.bytes);
    };
  }

  private Protection.BothEnds rehearse(Entrant entrant) throws BadInputException {
    return entrant.engine.equals("rsa")
        ? RsaLoopback.bothEnds(primes.get(entrant.subject))
        : Packets.protection(Suites.named("ecies"), entrant.subject, entrant.engine)
            .bothEnds(new SecureRandom());
  }

  /** One message serves, as sealing many would take seconds at the largest size. */
  private Workload rsa(Entrant entrant) throws BadInputException {
    Protection.BothEnds call = rehearse(entrant);
    byte[] header = Packets.header(0);
    byte[] plain = new byte[entrant.bytes];
    if (entrant.op.equals("seal")) {
      return i -> call.sealer().seal(header, 0, plain);
    }
    byte[] sealed = call.sealer().seal(header, 0, plain);
    return i -> call.opener().open(header, 0, sealed);
  }

  private static Workload edwards(String operation) throws BadInputException {
    TunedEdwards group = new TunedEdwards();
    Supplier<Scalar> fresh = Scalar.source(group.curve(), new SecureRandom());
    Scalar[] secrets = Stream.generate(fresh).limit(Workload.INPUTS).toArray(Scalar[]::new);
    byte[][] peers = Stream.of(secrets).map(group::multiplyBase).toArray(byte[][]::new);
    return switch (operation) {
      case "multiply-base" -> i -> group.multiplyBase(secrets[i]);
      case "multiply" -> i -> group.multiplyTimesCofactor(secrets[i], peers[i]);
      case "ecdhe" ->
          i -> {
            Scalar own = fresh.get();
            return List.of(group.multiplyBase(own), group.multiplyTimesCofactor(own, peers[i]));
          };
      default -> throw new IllegalArgumentException(operation);
    };
  }
}
