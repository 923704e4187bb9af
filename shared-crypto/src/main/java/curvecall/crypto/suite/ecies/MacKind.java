package curvecall.crypto.suite.ecies;

import org.bouncycastle.crypto.Mac;
import org.bouncycastle.crypto.engines.AESEngine;
import org.bouncycastle.crypto.macs.CMac;
import org.bouncycastle.crypto.macs.HMac;

/** The MACs of the ECIES standards. An HMAC's key is as long as its output. */
enum MacKind {
  HMAC_SHA1(Hash.SHA1, 20),
  HMAC_SHA224(Hash.SHA224, 28),
  HMAC_SHA256(Hash.SHA256, 32),
  HMAC_SHA384(Hash.SHA384, 48),
  HMAC_SHA512(Hash.SHA512, 64),
  HMAC_RIPEMD128(Hash.RIPEMD128, 16),
  HMAC_RIPEMD160(Hash.RIPEMD160, 20),
  HMAC_WHIRLPOOL(Hash.WHIRLPOOL, 64),
  CMAC_AES128(null, 16),
  CMAC_AES192(null, 24),
  CMAC_AES256(null, 32);

  private final Hash hash;
  final int keyBytes;

  MacKind(Hash hash, int keyBytes) {
    this.hash = hash;
    this.keyBytes = keyBytes;
  }

  Mac create() {
    return hash == null ? new CMac(AESEngine.newInstance()) : new HMac(hash.create());
  }
}
