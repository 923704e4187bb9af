package curvecall.crypto.suite.primitives;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import curvecall.crypto.BadInputException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class JdkAeadTest {
  /** The second is one of the ciphers that remember their last nonce. */
  static Stream<Supplier<Aead>> ciphers() {
    SecretKeySpec key = new SecretKeySpec(new byte[32], "ChaCha20");
    return Stream.of(
        () -> JdkAead.aesGcm(new byte[16]),
        () -> new JdkAead("ChaCha20-Poly1305", key, IvParameterSpec::new));
  }

  @ParameterizedTest
  @MethodSource("ciphers")
  void aNonceOpensAgainAfterADamagedMessageButNeverSealsAgain(Supplier<Aead> cipher)
      throws Exception {
    byte[] nonce = new byte[Aead.NONCE_BYTES];
    byte[] plain = {1, 2, 3};
    Aead sender = cipher.get();
    Aead receiver = cipher.get();
    byte[] sealed = sender.seal(nonce, nonce, plain, 0);
    assertThrows(BadInputException.class, () -> receiver.open(nonce, plain, sealed, 0));
    assertArrayEquals(plain, receiver.open(nonce, nonce, sealed, 0));
    assertThrows(IllegalStateException.class, () -> sender.seal(nonce, nonce, plain, 0));
  }
}
