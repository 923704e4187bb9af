package curvecall.crypto.pem;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.List;
import java.util.Optional;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.pkcs.CertificationRequest;
import org.bouncycastle.asn1.pkcs.ContentInfo;
import org.bouncycastle.asn1.pkcs.EncryptedPrivateKeyInfo;
import org.bouncycastle.asn1.pkcs.Pfx;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.pkcs.RSAPrivateKey;
import org.bouncycastle.asn1.pkcs.SignedData;
import org.bouncycastle.asn1.sec.ECPrivateKey;
import org.bouncycastle.asn1.x509.Certificate;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.asn1.x9.X9FieldID;

/** Finds the PEM label that a binary file would have, by trying Bouncy Castle's parsers in turn. */
public final class Der {
  public static final String PKCS12 = "PKCS#12 KEY STORE";
  public static final String JKS = "JAVA KEY STORE";

  private interface Parser {
    Object parse(byte[] file) throws IOException, GeneralSecurityException;
  }

  private record Structure(String label, Parser parser) {
    boolean fits(byte[] file) {
      try {
        return parser.parse(file) != null;
      } catch (IOException | GeneralSecurityException | RuntimeException e) {
        return false;
      }
    }
  }

  private static final List<Structure> STRUCTURES =
      List.of(
          new Structure(Pem.SPKI, SubjectPublicKeyInfo::getInstance),
          new Structure(Pem.CERTIFICATE, Certificate::getInstance),
          new Structure(Pem.REQUEST, CertificationRequest::getInstance),
          new Structure(Pem.PKCS7, Der::signedData),
          new Structure(Pem.PKCS8, PrivateKeyInfo::getInstance),
          new Structure(Pem.SEC1, file -> ECPrivateKey.getInstance(file).getKey()),
          new Structure(Pem.ENCRYPTED + Pem.PKCS8, EncryptedPrivateKeyInfo::getInstance),
          new Structure("RSA PRIVATE KEY", RSAPrivateKey::getInstance),
          new Structure(PKCS12, Pfx::getInstance),
          new Structure(Pem.PARAMETERS, ASN1ObjectIdentifier::getInstance),
          new Structure(
              Pem.PARAMETERS,
              file -> X9FieldID.getInstance(ASN1Sequence.getInstance(file).getObjectAt(1))),
          new Structure(JKS, Der::javaKeyStore));

  private Der() {}

  public static Optional<String> label(byte[] file) {
    return STRUCTURES.stream().filter(each -> each.fits(file)).map(Structure::label).findFirst();
  }

  public static SignedData signedData(byte[] pkcs7) {
    return SignedData.getInstance(ContentInfo.getInstance(pkcs7).getContent());
  }

  private static KeyStore javaKeyStore(byte[] file) throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(new ByteArrayInputStream(file), null);
    return store;
  }
}
