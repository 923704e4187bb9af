package curvecall.bench.workload;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.curve.Curves;
import curvecall.crypto.engine.Engine;
import curvecall.crypto.protection.Protection;
import curvecall.crypto.suite.Suite;
import curvecall.crypto.suite.ecies.EciesSuite;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Seals and opens packets as a call does. */
final class PacketWorkloads {
  static final int HEADER_BYTES = 12;
  static final int SSRC = 0x1234_5678;

  private PacketWorkloads() {}

  static byte[] header(int seq) {
    return ByteBuffer.allocate(HEADER_BYTES)
        .putShort((short) 0x8000)
        .putShort((short) seq)
        .putInt(160 * seq)
        .putInt(SSRC)
        .array();
  }

  /** Where a curve serves only the handshake, any will do. */
  static Protection protection(Suite suite, String curve, String engine) throws BadInputException {
    if (suite.curveUse() == Suite.CurveUse.EVERY_PACKET) {
      return Protection.named(suite.name(), curve, engine);
    }
    Curve any = suite.curveUse() == Suite.CurveUse.HANDSHAKE ? Curves.named("P-256") : null;
    return new Protection(suite, any, any == null ? null : Engine.defaultFor(any));
  }

  static Workload workload(String operation, Protection protection, int bytes) {
    Protection.BothEnds call = protection.bothEnds(new SecureRandom());
    byte[] plain = new byte[bytes];
    long[] next = {0};
    if (operation.equals("seal")) {
      byte[][] headers = headers(Workload.INPUTS);
      return i -> call.sealer().seal(headers[i], next[0]++, plain);
    }
    byte[][] headers = headers(Math.max(Workload.INPUTS, packetsInACycle(protection.suite())));
    byte[][] sealed = new byte[headers.length][];
    Arrays.setAll(sealed, seq -> call.sealer().seal(headers[seq], seq, plain));
    return i -> {
      int seq = (int) next[0];
      next[0] = seq + 1 == sealed.length ? 0 : seq + 1;
      return call.opener().open(headers[seq], seq, sealed[seq]);
    };
  }

  /** A loop over fewer packets would find every ECIES key remembered, and skip the agreements. */
  private static int packetsInACycle(Suite suite) {
    return suite instanceof EciesSuite ecies
        ? ecies.packetsPerKey() * (EciesSuite.REMEMBERED_KEYS + 1)
        : 1;
  }

  private static byte[][] headers(int count) {
    return IntStream.range(0, count).mapToObj(PacketWorkloads::header).toArray(byte[][]::new);
  }
}
