package curvecall.crypto.suite.primitives;

import curvecall.crypto.BadInputException;

/** Authenticated encryption under one key. The caller must never seal twice with one nonce. */
public interface Aead {
  int NONCE_BYTES = 12;

  /** Returns the ciphertext and its tag, after {@code offset} bytes that the caller fills. */
  byte[] seal(byte[] nonce, byte[] associated, byte[] plain, int offset);

  byte[] open(byte[] nonce, byte[] associated, byte[] sealed, int offset) throws BadInputException;
}
