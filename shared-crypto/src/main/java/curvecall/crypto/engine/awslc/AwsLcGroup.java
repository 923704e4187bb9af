package curvecall.crypto.engine.awslc;

import static org.bouncycastle.util.Arrays.concatenate;

import com.amazon.corretto.crypto.provider.AmazonCorrettoCryptoProvider;
import curvecall.crypto.BadInputException;
import curvecall.crypto.curve.Curve;
import curvecall.crypto.curve.Curves;
import curvecall.crypto.curve.Group;
import curvecall.crypto.curve.Scalar;
import java.lang.reflect.Method;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.PKCS8EncodedKeySpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;
import javax.crypto.KeyAgreement;

/**
 * P-256 as a Java service would run it: by the provider's keys and ECDH. That gives only the x of a
 * shared point, so y is 0 here. It keeps no tables for a peer's key.
 */
public final class AwsLcGroup implements Group {
  // What comes before the scalar in PKCS #8, and before the point in a SubjectPublicKeyInfo.
  private static final String P256 = "301306072a8648ce3d020106082a8648ce3d030107";
  private static final byte[] PRIVATE_PREFIX =
      HexFormat.of().parseHex("3041020100" + P256 + "042730250201010420");
  private static final byte[] PUBLIC_PREFIX = HexFormat.of().parseHex("3059" + P256 + "034200");

  private final Curve curve;
  private final KeyFactory keys;
  private final KeyAgreement agreement;
  private Method publicKeyOf;
  private Scalar lastScalar;
  private PrivateKey lastKey;

  public AwsLcGroup(Curve curve) {
    this.curve = curve;
    try {
      keys = KeyFactory.getInstance("EC", AmazonCorrettoCryptoProvider.INSTANCE);
      agreement = KeyAgreement.getInstance("ECDH", AmazonCorrettoCryptoProvider.INSTANCE);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  public static boolean supports(Curve curve) {
    return Curves.builtIn(curve).filter(known -> known.name().equals("P-256")).isPresent();
  }

  /** What can be told without loading the provider, which takes some tenths of a second. */
  public static Optional<String> obstacleOfPlatform() {
    boolean fits =
        "Linux".equals(System.getProperty("os.name"))
            && "amd64".equals(System.getProperty("os.arch"));
    return fits ? Optional.empty() : Optional.of("curvecall has it only for Linux on x86-64");
  }

  public static Optional<String> obstacle() {
    return obstacleOfPlatform()
        .or(
            () ->
                Optional.ofNullable(AmazonCorrettoCryptoProvider.INSTANCE.getLoadingError())
                    .map(error -> "its library does not load: " + error.getMessage()));
  }

  @Override
  public Curve curve() {
    return curve;
  }

  /**
   * Importing a key computes its public point, as generating one does. JCA has no call to get it.
   */
  @Override
  public byte[] multiplyBase(Scalar k) {
    try {
      PrivateKey key = privateKey(k);
      if (publicKeyOf == null) {
        publicKeyOf = key.getClass().getMethod("getPublicKey");
        publicKeyOf.setAccessible(true);
      }
      byte[] encoded = ((PublicKey) publicKeyOf.invoke(key)).getEncoded();
      return Arrays.copyOfRange(encoded, PUBLIC_PREFIX.length, encoded.length);
    } catch (GeneralSecurityException | ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public FixedPoint fix(byte[] point) throws BadInputException {
    curve.checkEncoding(point);
    try {
      PublicKey peer =
          keys.generatePublic(new X509EncodedKeySpec(concatenate(PUBLIC_PREFIX, point)));
      return k -> agree(k, peer);
    } catch (InvalidKeySpecException e) {
      int size = curve.fieldBytes();
      BigInteger larger =
          new BigInteger(1, point, 1, size).max(new BigInteger(1, point, 1 + size, size));
      throw curve.holds(larger) ? curve.notOnCurve() : curve.coordinateTooLarge();
    }
  }

  private byte[] agree(Scalar k, PublicKey peer) {
    byte[] point = new byte[curve.pointBytes()];
    point[0] = Curve.UNCOMPRESSED;
    try {
      agreement.init(privateKey(k));
      agreement.doPhase(peer, true);
      agreement.generateSecret(point, 1);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
    return point;
  }

  /** A sender uses each key twice in a row, and a receiver uses one key for the whole call. */
  private PrivateKey privateKey(Scalar k) throws InvalidKeySpecException {
    if (k != lastScalar) {
      lastKey =
          keys.generatePrivate(new PKCS8EncodedKeySpec(concatenate(PRIVATE_PREFIX, k.bytes())));
      lastScalar = k;
    }
    return lastKey;
  }
}
