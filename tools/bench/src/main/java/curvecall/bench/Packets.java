package curvecall.bench;

import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.curve.Curves;
import curvecall.crypto.engine.Engine;
import curvecall.crypto.protection.Protection;
import curvecall.crypto.suite.Suite;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Exactly what a call does to a packet. */
final class Packets {
  static final int HEADER_BYTES = 12;
  static final int SSRC = 0x1234_5678;

  private Packets() {}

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
    if (suite.packetsUseCurve()) {
      return Protection.named(suite.name(), curve, engine);
    }
    Curve any = suite.usesCurve() ? Curves.named("P-256") : null;
    return new Protection(suite, any, any == null ? null : Engine.fastestFor(any));
  }

  static Workload workload(String operation, Protection protection, int bytes) {
    Protection.BothEnds call = protection.bothEnds(new SecureRandom());
    byte[] plain = new byte[bytes];
    long[] next = {0};
    if (operation.equals("seal")) {
      byte[][] headers = headers(Workload.INPUTS);
      return i -> call.sealer().seal(headers[i], next[0]++, plain);
    }
    byte[][] headers = headers(Math.max(Workload.INPUTS, protection.suite().packetsInACycle()));
    byte[][] sealed = new byte[headers.length][];
    Arrays.setAll(sealed, seq -> call.sealer().seal(headers[seq], seq, plain));
    return i -> {
      int seq = (int) next[0];
      next[0] = seq + 1 == sealed.length ? 0 : seq + 1;
      return call.opener().open(headers[seq], seq, sealed[seq]);
    };
  }

  private static byte[][] headers(int count) {
    return IntStream.range(0, count).mapToObj(Packets::header).toArray(byte[][]::new);
  }
}
