package curvecall.crypto.suite.rsa;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import curvecall.crypto.BadInputException;
import curvecall.crypto.Vectors;
import curvecall.crypto.protection.Suites;
import curvecall.crypto.suite.Suite;
import java.math.BigInteger;
import java.util.List;
import org.bouncycastle.util.BigIntegers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RsaTest {
  /** The conformance test shows that real packets have the stated length. */
  @ParameterizedTest
  @CsvSource({"1024, 1296", "2048, 1552", "3072, 1808", "7680, 2960", "15360, 4880"})
  void rsaSizesOfTable11(int bits, int length) throws Exception {
    Suite suite = Suites.named("rsa-aes:bits=" + bits);
    assertEquals(length, suite.sealedLength(null, 1024));
    assertEquals(bits < 2048, !suite.description().warnings().isEmpty());
  }

  @Test
  void anRsaModulusMustHaveItsLengthAndNoSmallFactor() throws Exception {
    BigInteger n = RsaKeys.generate(1024, Vectors.seeded(1)).getModulus();
    assertEquals(n, RsaKeys.decodePublic(BigIntegers.asUnsignedByteArray(n), 1024).getModulus());
    BigInteger multipleOf101 =
        n.subtract(n.mod(BigInteger.valueOf(202))).add(BigInteger.valueOf(101));
    for (BigInteger bad : List.of(n.clearBit(0), n.clearBit(1023), multipleOf101)) {
      byte[] encoded = BigIntegers.asUnsignedByteArray(128, bad);
      assertThrows(BadInputException.class, () -> RsaKeys.decodePublic(encoded, 1024));
    }
  }
}
