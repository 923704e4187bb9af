package curvecall.crypto.suite.srtp;

import curvecall.crypto.Sha256;
import curvecall.crypto.suite.InBandHandshake;
import curvecall.crypto.suite.InBandHandshake.Session;
import curvecall.crypto.suite.InBandHandshake.Transport;
import curvecall.crypto.suite.Opener;
import curvecall.crypto.suite.Sealer;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.OptionalInt;
import org.bouncycastle.tls.DTLSTransport;
import org.bouncycastle.tls.DatagramTransport;
import org.bouncycastle.tls.ProtocolVersion;

/** Runs Bouncy Castle's DTLS over our transport, with one {@link DtlsPeer} for each handshake. */
final class Dtls implements InBandHandshake {
  /** A peer's MTU may be larger than ours, and no record is larger than this. */
  private static final int RECEIVE_BYTES = (1 << 14) + 2048;

  private static final int LONG_WAIT_MS = 60_000;

  private final ProtocolVersion version;
  private final int group;
  private final OptionalInt timerMs;
  private final SecureRandom random = new SecureRandom();
  private DtlsIdentity identity;

  /** Without {@code timerMs}, the first timer follows the round trip. */
  Dtls(ProtocolVersion version, int group, OptionalInt timerMs) {
    this.version = version;
    this.group = group;
    this.timerMs = timerMs;
  }

  /** One certificate serves the whole process. */
  synchronized DtlsIdentity identity() {
    if (identity == null) {
      identity = DtlsIdentity.generate(random);
    }
    return identity;
  }

  @Override
  public byte[] fingerprint() {
    return Sha256.of(identity().certificate());
  }

  @Override
  public Session connect(byte[] serverFingerprint, int retryMs, Transport transport)
      throws IOException {
    return peer(serverFingerprint, retryMs).connect(adapt(transport));
  }

  /** It sends no HelloVerifyRequest: the caller has already proved its address. */
  @Override
  public Session accept(byte[] clientFingerprint, int retryMs, Transport transport)
      throws IOException {
    return peer(clientFingerprint, retryMs).accept(adapt(transport));
  }

  private DtlsPeer peer(byte[] expected, int retryMs) {
    return new DtlsPeer(version, group, identity(), expected, timerMs.orElse(retryMs), random);
  }

  record Keyed(Sealer sealer, Opener opener, DTLSTransport records) implements Session {
    @Override
    public void retransmit() throws IOException {
      byte[] unused = new byte[RECEIVE_BYTES];
      while (true) {
        records.receive(unused, 0, unused.length, LONG_WAIT_MS);
      }
    }
  }

  private static DatagramTransport adapt(Transport transport) {
    return new DatagramTransport() {
      @Override
      public int getReceiveLimit() {
        return RECEIVE_BYTES;
      }

      @Override
      public int getSendLimit() {
        return transport.mtu();
      }

      @Override
      public int receive(byte[] buffer, int offset, int length, int waitMs) throws IOException {
        byte[] datagram = transport.receive(waitMs);
        if (datagram == null || datagram.length > length) {
          return -1;
        }
        System.arraycopy(datagram, 0, buffer, offset, datagram.length);
        return datagram.length;
      }

      @Override
      public void send(byte[] buffer, int offset, int length) throws IOException {
        transport.send(Arrays.copyOfRange(buffer, offset, offset + length));
      }

      @Override
      public void close() {}
    };
  }
}
