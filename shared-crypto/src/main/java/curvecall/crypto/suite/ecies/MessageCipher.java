package curvecall.crypto.suite.ecies;

import java.util.Arrays;
import org.bouncycastle.crypto.BlockCipher;
import org.bouncycastle.crypto.InvalidCipherTextException;
import org.bouncycastle.crypto.StreamCipher;
import org.bouncycastle.crypto.engines.AESLightEngine;
import org.bouncycastle.crypto.engines.CAST5Engine;
import org.bouncycastle.crypto.engines.CamelliaEngine;
import org.bouncycastle.crypto.engines.DESedeEngine;
import org.bouncycastle.crypto.engines.SEEDEngine;
import org.bouncycastle.crypto.modes.CBCBlockCipher;
import org.bouncycastle.crypto.modes.SICBlockCipher;
import org.bouncycastle.crypto.paddings.PKCS7Padding;
import org.bouncycastle.crypto.params.KeyParameter;
import org.bouncycastle.crypto.params.ParametersWithIV;
import org.bouncycastle.util.Bytes;

/**
 * A cipher whose key encrypts one message only, which makes its zero IV safe. CBC pads by PKCS#7.
 * It reuses its buffers, and so is not thread-safe.
 */
final class MessageCipher {
  /** XOR takes a key as long as the message. */
  enum Kind {
    AES128(16, 16),
    AES192(24, 16),
    AES256(32, 16),
    CAMELLIA(16, 16),
    SEED(16, 16),
    TDES(24, 8),
    CAST128(16, 8),
    XOR(0, 0);

    private final int keyBytes;
    final int blockBytes;

    Kind(int keyBytes, int blockBytes) {
      this.keyBytes = keyBytes;
      this.blockBytes = blockBytes;
    }

    private BlockCipher create() {
      return switch (this) {
        // The JDK's AES and Bouncy Castle's usual one make a kilobyte of garbage for each new key.
        case AES128, AES192, AES256 -> new AESLightEngine();
        case CAMELLIA -> new CamelliaEngine();
        case SEED -> new SEEDEngine();
        case TDES -> new DESedeEngine();
        case CAST128 -> new CAST5Engine();
        case XOR -> throw new IllegalStateException("XOR is no block cipher");
      };
    }
  }

  enum Mode {
    CBC,
    CTR
  }

  private final Kind kind;
  private final boolean pads;
  private final BlockCipher chained;
  private final PKCS7Padding padding = new PKCS7Padding();
  private final KeyParameter key;
  private final ParametersWithIV keyWithZeroIv;
  private final byte[] lastBlock;
  private byte[] padded = new byte[0];

  MessageCipher(Kind kind, Mode mode) {
    this.kind = kind;
    pads = kind != Kind.XOR && mode == Mode.CBC;
    if (kind == Kind.XOR) {
      chained = null;
    } else {
      chained =
          pads
              ? CBCBlockCipher.newInstance(kind.create())
              : SICBlockCipher.newInstance(kind.create());
    }
    key = new KeyParameter(new byte[kind.keyBytes]);
    keyWithZeroIv = new ParametersWithIV(key, new byte[kind.blockBytes]);
    lastBlock = new byte[kind.blockBytes];
  }

  static int encryptedLength(Kind kind, Mode mode, int plainLength) {
    return kind == Kind.XOR || mode == Mode.CTR
        ? plainLength
        : (plainLength / kind.blockBytes + 1) * kind.blockBytes;
  }

  boolean couldGive(int encryptedLength) {
    return pads
        ? encryptedLength > 0 && encryptedLength % kind.blockBytes == 0
        : encryptedLength >= 0;
  }

  int keyBytes(int encryptedLength) {
    return kind == Kind.XOR ? encryptedLength : kind.keyBytes;
  }

  void encrypt(byte[] keys, int keyOffset, byte[] plain, byte[] out, int offset) {
    if (!pads) {
      stream(keys, keyOffset, plain, 0, plain.length, out, offset);
      return;
    }
    start(true, keys, keyOffset);
    int whole = plain.length / kind.blockBytes * kind.blockBytes;
    for (int at = 0; at < whole; at += kind.blockBytes) {
      chained.processBlock(plain, at, out, offset + at);
    }
    System.arraycopy(plain, whole, lastBlock, 0, plain.length - whole);
    padding.addPadding(lastBlock, plain.length - whole);
    chained.processBlock(lastBlock, 0, out, offset + whole);
  }

  byte[] decrypt(byte[] keys, int keyOffset, byte[] in, int offset, int length)
      throws InvalidCipherTextException {
    if (!pads) {
      byte[] plain = new byte[length];
      stream(keys, keyOffset, in, offset, length, plain, 0);
      return plain;
    }
    start(false, keys, keyOffset);
    if (padded.length < length) {
      padded = new byte[length];
    }
    for (int at = 0; at < length; at += kind.blockBytes) {
      chained.processBlock(in, offset + at, padded, at);
    }
    System.arraycopy(padded, length - kind.blockBytes, lastBlock, 0, kind.blockBytes);
    return Arrays.copyOf(padded, length - padding.padCount(lastBlock));
  }

  private void stream(
      byte[] keys, int keyOffset, byte[] in, int from, int length, byte[] out, int to) {
    if (kind == Kind.XOR) {
      Bytes.xor(length, keys, keyOffset, in, from, out, to);
    } else {
      start(true, keys, keyOffset);
      ((StreamCipher) chained).processBytes(in, from, length, out, to);
    }
  }

  private void start(boolean encrypting, byte[] keys, int keyOffset) {
    System.arraycopy(keys, keyOffset, key.getKey(), 0, kind.keyBytes);
    chained.init(encrypting, keyWithZeroIv);
  }
}
