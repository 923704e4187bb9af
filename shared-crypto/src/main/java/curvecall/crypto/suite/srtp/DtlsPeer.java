package curvecall.crypto.suite.srtp;

import curvecall.crypto.Sha256;
import curvecall.crypto.suite.InBandHandshake.Session;
import java.io.IOException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Hashtable;
import java.util.Vector;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bouncycastle.tls.AbstractTlsClient;
import org.bouncycastle.tls.AbstractTlsServer;
import org.bouncycastle.tls.AlertDescription;
import org.bouncycastle.tls.Certificate;
import org.bouncycastle.tls.CertificateEntry;
import org.bouncycastle.tls.CertificateRequest;
import org.bouncycastle.tls.CertificateStatusRequest;
import org.bouncycastle.tls.CipherSuite;
import org.bouncycastle.tls.ClientCertificateType;
import org.bouncycastle.tls.DTLSClientProtocol;
import org.bouncycastle.tls.DTLSServerProtocol;
import org.bouncycastle.tls.DTLSTransport;
import org.bouncycastle.tls.DatagramTransport;
import org.bouncycastle.tls.ExporterLabel;
import org.bouncycastle.tls.HashAlgorithm;
import org.bouncycastle.tls.NamedGroup;
import org.bouncycastle.tls.ProtocolVersion;
import org.bouncycastle.tls.SRTPProtectionProfile;
import org.bouncycastle.tls.SignatureAlgorithm;
import org.bouncycastle.tls.SignatureAndHashAlgorithm;
import org.bouncycastle.tls.TlsAuthentication;
import org.bouncycastle.tls.TlsContext;
import org.bouncycastle.tls.TlsCredentials;
import org.bouncycastle.tls.TlsException;
import org.bouncycastle.tls.TlsFatalAlert;
import org.bouncycastle.tls.TlsFatalAlertReceived;
import org.bouncycastle.tls.TlsSRTPUtils;
import org.bouncycastle.tls.TlsServerCertificate;
import org.bouncycastle.tls.TlsUtils;
import org.bouncycastle.tls.UseSRTPData;
import org.bouncycastle.tls.crypto.TlsCertificate;
import org.bouncycastle.tls.crypto.TlsCryptoParameters;
import org.bouncycastle.tls.crypto.impl.bc.BcDefaultTlsCredentialedSigner;
import org.bouncycastle.tls.crypto.impl.bc.BcTlsCrypto;

/**
 * What one end of one handshake offers and accepts: one version, one group, one cipher suite and
 * one SRTP profile. Both ends show a certificate. The exported keys become SRTP's by RFC 5764,
 * section 4.2.
 */
@SuppressWarnings({"JdkObsolete", "rawtypes"}) // Bouncy Castle's own types
final class DtlsPeer {
  private static final int PROFILE = SRTPProtectionProfile.SRTP_AES128_CM_HMAC_SHA1_80;
  private static final int EXPORTED_BYTES = 2 * (SrtpMaster.KEY_BYTES + SrtpCm.SALT_BYTES);
  private static final byte[] EMPTY = new byte[0];
  private static final SignatureAndHashAlgorithm ECDSA =
      SignatureAndHashAlgorithm.getInstance(HashAlgorithm.sha256, SignatureAlgorithm.ecdsa);

  private final ProtocolVersion version;
  private final boolean isVersion13;
  private final int group;
  private final DtlsIdentity identity;
  private final byte[] expectedFingerprint;
  private final int timerMs;
  private final BcTlsCrypto crypto;
  private boolean sawAnotherCertificate;
  private byte[] exported;

  DtlsPeer(
      ProtocolVersion version,
      int group,
      DtlsIdentity identity,
      byte[] expectedFingerprint,
      int timerMs,
      SecureRandom random) {
    this.version = version;
    this.isVersion13 = TlsUtils.isTLSv13(version);
    this.group = group;
    this.identity = identity;
    this.expectedFingerprint = expectedFingerprint;
    this.timerMs = timerMs;
    this.crypto = new BcTlsCrypto(random);
  }

  Session connect(DatagramTransport transport) throws IOException {
    try {
      DTLSTransport records = new DTLSClientProtocol().connect(new Client(), transport);
      return new Dtls.Keyed(cipher(0), cipher(1), records);
    } catch (TlsException e) {
      throw explained(e, "server");
    }
  }

  Session accept(DatagramTransport transport) throws IOException {
    try {
      DTLSTransport records = new DTLSServerProtocol().accept(new Server(), transport);
      return new Dtls.Keyed(cipher(1), cipher(0), records);
    } catch (TlsException e) {
      throw explained(e, "client");
    }
  }

  private IOException explained(TlsException cause, String other) {
    if (sawAnotherCertificate) {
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
  private SrtpCm cipher(int place) {
    int key = place * SrtpMaster.KEY_BYTES;
    int salt = 2 * SrtpMaster.KEY_BYTES + place * SrtpCm.SALT_BYTES;
    return new SrtpCm(
        new SrtpMaster(
            Arrays.copyOfRange(exported, key, key + SrtpMaster.KEY_BYTES),
            Arrays.copyOfRange(exported, salt, salt + SrtpCm.SALT_BYTES)));
  }

  private final class Client extends AbstractTlsClient implements TlsAuthentication {
    Client() {
      super(crypto);
    }

    @Override
    protected ProtocolVersion[] getSupportedVersions() {
      return version.only();
    }

    @Override
    public int getHandshakeResendTimeMillis() {
      return timerMs;
    }

    @Override
    protected int[] getSupportedCipherSuites() {
      return cipherSuite();
    }

    /** In version 1.2, the list must also allow the curve of the server's certificate. */
    @Override
    protected Vector getSupportedGroups(Vector roles) {
      int second = isVersion13 ? group : NamedGroup.secp256r1;
      return new Vector<>(Stream.of(group, second).distinct().toList());
    }

    @Override
    public Vector getEarlyKeyShareGroups() {
      return TlsUtils.vectorOfOne(group);
    }

    @Override
    protected Vector getSupportedSignatureAlgorithms() {
      return TlsUtils.vectorOfOne(ECDSA);
    }

    @Override
    protected CertificateStatusRequest getCertificateStatusRequest() {
      return null;
    }

    @Override
    public Hashtable getClientExtensions() throws IOException {
      return withSrtp(super.getClientExtensions());
    }

    @Override
    public void processServerExtensions(Hashtable extensions) throws IOException {
      super.processServerExtensions(extensions);
      requireSrtp(extensions);
    }

    @Override
    public TlsAuthentication getAuthentication() {
      return this;
    }

    @Override
    public void notifyServerCertificate(TlsServerCertificate shown) throws IOException {
      check(shown.getCertificate());
    }

    @Override
    public TlsCredentials getClientCredentials(CertificateRequest request) throws IOException {
      return credentials(context, request.getCertificateRequestContext());
    }

    @Override
    public void notifyHandshakeComplete() {
      export(context);
    }
  }

  private final class Server extends AbstractTlsServer {
    Server() {
      super(crypto);
    }

    @Override
    protected ProtocolVersion[] getSupportedVersions() {
      return version.only();
    }

    @Override
    public int getHandshakeResendTimeMillis() {
      return timerMs;
    }

    @Override
    protected int[] getSupportedCipherSuites() {
      return cipherSuite();
    }

    @Override
    public int[] getSupportedGroups() {
      return new int[] {group};
    }

    @Override
    protected int selectECDH(int leastBits) {
      int[] offered = context.getSecurityParametersHandshake().getClientSupportedGroups();
      return offered == null || IntStream.of(offered).anyMatch(id -> id == group) ? group : -1;
    }

    @Override
    public void processClientExtensions(Hashtable extensions) throws IOException {
      super.processClientExtensions(extensions);
      requireSrtp(extensions);
    }

    @Override
    public Hashtable getServerExtensions() throws IOException {
      return withSrtp(super.getServerExtensions());
    }

    @Override
    public TlsCredentials getCredentials() throws IOException {
      return credentials(context, EMPTY);
    }

    @Override
    public CertificateRequest getCertificateRequest() throws IOException {
      Vector algorithms = TlsUtils.vectorOfOne(ECDSA);
      return isVersion13
          ? new CertificateRequest(EMPTY, algorithms, null, null)
          : new CertificateRequest(
              new short[] {ClientCertificateType.ecdsa_sign}, algorithms, null);
    }

    @Override
    public void notifyClientCertificate(Certificate shown) throws IOException {
      check(shown);
    }

    @Override
    public void notifyHandshakeComplete() {
      export(context);
    }
  }

  private int[] cipherSuite() {
    return new int[] {
      isVersion13
          ? CipherSuite.TLS_AES_128_GCM_SHA256
          : CipherSuite.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256
    };
  }

  private static Hashtable withSrtp(Hashtable extensions) throws IOException {
    TlsSRTPUtils.addUseSRTPExtension(extensions, new UseSRTPData(new int[] {PROFILE}, EMPTY));
    return extensions;
  }

  private static void requireSrtp(Hashtable extensions) throws IOException {
    UseSRTPData srtp = TlsSRTPUtils.getUseSRTPExtension(extensions);
    if (srtp == null || IntStream.of(srtp.getProtectionProfiles()).noneMatch(id -> id == PROFILE)) {
      throw new TlsFatalAlert(
          AlertDescription.handshake_failure, "the peer lacks SRTP_AES128_CM_HMAC_SHA1_80");
    }
  }

  private TlsCredentials credentials(TlsContext context, byte[] requestContext) throws IOException {
    TlsCertificate own = crypto.createCertificate(identity.certificate());
    CertificateEntry[] chain = {new CertificateEntry(own, null)};
    Certificate shown = new Certificate(isVersion13 ? requestContext : null, chain);
    return new BcDefaultTlsCredentialedSigner(
        new TlsCryptoParameters(context), crypto, identity.key(), shown, ECDSA);
  }

  private void check(Certificate shown) throws IOException {
    sawAnotherCertificate =
        shown.isEmpty()
            || !MessageDigest.isEqual(
                expectedFingerprint, Sha256.of(shown.getCertificateAt(0).getEncoded()));
    if (sawAnotherCertificate) {
      throw new TlsFatalAlert(AlertDescription.bad_certificate);
    }
  }

  private void export(TlsContext context) {
    exported = context.exportKeyingMaterial(ExporterLabel.dtls_srtp, null, EXPORTED_BYTES);
  }
}
