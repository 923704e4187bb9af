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
import org.bouncycastle.tls.AlertDescription;
import org.bouncycastle.tls.DTLSClientProtocol;
import org.bouncycastle.tls.DTLSServerProtocol;
import org.bouncycastle.tls.DTLSTransport;
import org.bouncycastle.tls.DatagramTransport;
import org.bouncycastle.tls.ProtocolVersion;
import org.bouncycastle.tls.TlsException;
import org.bouncycastle.tls.TlsFatalAlertReceived;

/** Runs Bouncy Castle's DTLS, and turns its exported keys into SRTP's: RFC 5764, section 4.2. */
final class Dtls implements InBandHandshake {
  static final int EXPORTED_BYTES = 2 * (SrtpMaster.KEY_BYTES + SrtpCm.SALT_BYTES);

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
    DtlsPeer peer =
        new DtlsPeer(
            version, group, identity(), serverFingerprint, timerMs.orElse(retryMs), random);
    try {
      DTLSTransport records = new DTLSClientProtocol().connect(peer.client(), adapt(transport));
      return new Keyed(master(peer.exported(), 0), master(peer.exported(), 1), records);
    } catch (TlsException e) {
      throw explained(e, peer, "server");
    }
  }

  /** It sends no HelloVerifyRequest: the caller has already proved its address. */
  @Override
  public Session accept(byte[] clientFingerprint, int retryMs, Transport transport)
      throws IOException {
    DtlsPeer peer =
        new DtlsPeer(
            version, group, identity(), clientFingerprint, timerMs.orElse(retryMs), random);
    try {
      DTLSTransport records = new DTLSServerProtocol().accept(peer.server(), adapt(transport));
      return new Keyed(master(peer.exported(), 1), master(peer.exported(), 0), records);
    } catch (TlsException e) {
      throw explained(e, peer, "client");
    }
  }

  private static IOException explained(TlsException cause, DtlsPeer peer, String other) {
    if (peer.sawAnotherCertificate()) {
      return new IOException(
          "the %s's certificate does not have the fingerprint that it announced".formatted(other),
          cause);
    }
    if (cause instanceof TlsFatalAlertReceived alert
        && alert.getAlertDescription() == AlertDescription.bad_certificate) {
      return new IOException(
          "the %s expected a certificate with another fingerprint".formatted(other), cause);
    }
    return new IOException("the DTLS handshake failed: " + cause.getMessage(), cause);
  }

  /** Both keys come before both salts, and the client's, at place 0, before the server's. */
  private static SrtpMaster master(byte[] exported, int place) {
    int key = place * SrtpMaster.KEY_BYTES;
    int salt = 2 * SrtpMaster.KEY_BYTES + place * SrtpCm.SALT_BYTES;
    return new SrtpMaster(
        Arrays.copyOfRange(exported, key, key + SrtpMaster.KEY_BYTES),
        Arrays.copyOfRange(exported, salt, salt + SrtpCm.SALT_BYTES));
  }

  private record Keyed(Sealer sealer, Opener opener, DTLSTransport records) implements Session {
    Keyed(SrtpMaster own, SrtpMaster peers, DTLSTransport records) {
      this(new SrtpCm(own), new SrtpCm(peers), records);
    }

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
