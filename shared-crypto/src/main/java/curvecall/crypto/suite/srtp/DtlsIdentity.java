package curvecall.crypto.suite.srtp;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.SecureRandom;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Encoding;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1UTCTime;
import org.bouncycastle.asn1.DERBitString;
import org.bouncycastle.asn1.DERSequence;
import org.bouncycastle.asn1.sec.SECObjectIdentifiers;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.TBSCertificate;
import org.bouncycastle.asn1.x509.Time;
import org.bouncycastle.asn1.x509.V3TBSCertificateGenerator;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.crypto.AsymmetricCipherKeyPair;
import org.bouncycastle.crypto.digests.SHA256Digest;
import org.bouncycastle.crypto.ec.CustomNamedCurves;
import org.bouncycastle.crypto.generators.ECKeyPairGenerator;
import org.bouncycastle.crypto.params.AsymmetricKeyParameter;
import org.bouncycastle.crypto.params.ECKeyGenerationParameters;
import org.bouncycastle.crypto.params.ECNamedDomainParameters;
import org.bouncycastle.crypto.signers.DSADigestSigner;
import org.bouncycastle.crypto.signers.ECDSASigner;
import org.bouncycastle.crypto.util.SubjectPublicKeyInfoFactory;

/** An ECDSA key on P-256 and its self-signed certificate in DER, as a browser makes them. */
record DtlsIdentity(AsymmetricKeyParameter key, byte[] certificate) {
  static DtlsIdentity generate(SecureRandom random) {
    var curve = SECObjectIdentifiers.secp256r1;
    ECKeyPairGenerator keys = new ECKeyPairGenerator();
    keys.init(
        new ECKeyGenerationParameters(
            new ECNamedDomainParameters(curve, CustomNamedCurves.getByOID(curve)), random));
    AsymmetricCipherKeyPair pair = keys.generateKeyPair();
    try {
      return new DtlsIdentity(pair.getPrivate(), selfSigned(pair, random));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The peer checks only the fingerprint, so the name and the dates are fixed. */
  private static byte[] selfSigned(AsymmetricCipherKeyPair pair, SecureRandom random)
      throws IOException {
    var algorithm = new AlgorithmIdentifier(X9ObjectIdentifiers.ecdsa_with_SHA256);
    X500Name name = new X500Name("CN=curvecall");
    var fields = new V3TBSCertificateGenerator();
    fields.setSerialNumber(new ASN1Integer(random.nextLong() >>> 1 | 1));
    fields.setSignature(algorithm);
    fields.setIssuer(name);
    fields.setSubject(name);
    fields.setStartDate(new Time(new ASN1UTCTime("000101000000Z")));
    fields.setEndDate(new Time(new ASN1UTCTime("491231235959Z")));
    fields.setSubjectPublicKeyInfo(
        SubjectPublicKeyInfoFactory.createSubjectPublicKeyInfo(pair.getPublic()));
    TBSCertificate signed = fields.generateTBSCertificate();
    byte[] text = signed.getEncoded(ASN1Encoding.DER);
    DSADigestSigner signer = new DSADigestSigner(new ECDSASigner(), new SHA256Digest());
    signer.init(true, pair.getPrivate());
    signer.update(text, 0, text.length);
    ASN1Encodable[] parts = {signed, algorithm, new DERBitString(signer.generateSignature())};
    return new DERSequence(parts).getEncoded(ASN1Encoding.DER);
  }
}
