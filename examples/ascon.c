// Ascon-AEAD128 of NIST SP 800-232, as a cipher for curvecall. Build it and run it with:
//
//   ./curvecall plugin header >curvecall.h
//   cc -O2 -shared -fPIC -I. examples/ascon.c -o libascon.so
//   ./curvecall run --suite aes-gcm,./libascon.so
#include <stdlib.h>
#include <string.h>

#include "curvecall.h"

enum { KEY_BYTES = 16, NONCE_BYTES = 16, TAG_BYTES = 16, RATE = 16 };

static const uint64_t INITIAL_VALUE = 0x00001000808c0001;

typedef struct {
  uint64_t s[5];
} state;

// The standard's words are little-endian.
static uint64_t load(const uint8_t *bytes) {
  uint64_t word;
  memcpy(&word, bytes, sizeof word);
  return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? word : __builtin_bswap64(word);
}

static void store(uint8_t *bytes, uint64_t word) {
  word = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? word : __builtin_bswap64(word);
  memcpy(bytes, &word, sizeof word);
}

static uint64_t diffuse(uint64_t x, int first, int second) {
  return x ^ (x >> first | x << (64 - first)) ^ (x >> second | x << (64 - second));
}

// The last so many of the 12 rounds. The S-box works on all 64 columns at once, with no table.
static void permute(state *x, unsigned rounds) {
  uint64_t a = x->s[0];
  uint64_t b = x->s[1];
  uint64_t c = x->s[2];
  uint64_t d = x->s[3];
  uint64_t e = x->s[4];
  for (unsigned round = 12 - rounds; round < 12; round++) {
    c ^= (15 - round) << 4 | round;
    a ^= e;
    e ^= d;
    c ^= b;
    uint64_t y0 = a ^ (~b & c);
    uint64_t y1 = b ^ (~c & d);
    uint64_t y2 = c ^ (~d & e);
    uint64_t y3 = d ^ (~e & a);
    uint64_t y4 = e ^ (~a & b);
    a = diffuse(y0 ^ y4, 19, 28);
    b = diffuse(y1 ^ y0, 61, 39);
    c = diffuse(~y2, 1, 6);
    d = diffuse(y3 ^ y2, 10, 17);
    e = diffuse(y4, 7, 41);
  }
  *x = (state){{a, b, c, d, e}};
}

static void absorb(state *x, const uint8_t block[RATE]) {
  x->s[0] ^= load(block);
  x->s[1] ^= load(block + 8);
}

// A last block has fewer than RATE bytes, and is padded with a one and zeros.
static void absorb_last(state *x, const uint8_t *bytes, size_t length) {
  uint8_t block[RATE] = {0};
  memcpy(block, bytes, length);
  block[length] = 1;
  absorb(x, block);
}

static state begin(const uint8_t *key, const uint8_t *nonce, const uint8_t *header, size_t length) {
  state x = {{INITIAL_VALUE, load(key), load(key + 8), load(nonce), load(nonce + 8)}};
  permute(&x, 12);
  x.s[3] ^= load(key);
  x.s[4] ^= load(key + 8);
  if (length > 0) {
    for (; length >= RATE; header += RATE, length -= RATE) {
      absorb(&x, header);
      permute(&x, 8);
    }
    absorb_last(&x, header, length);
    permute(&x, 8);
  }
  x.s[4] ^= (uint64_t)1 << 63;
  return x;
}

// Encrypts or decrypts. Either way, the state absorbs `plain`, which is `in` or `out`.
static void crypt_text(state *x, const uint8_t *in, uint8_t *out, const uint8_t *plain,
                       size_t length) {
  size_t at = 0;
  for (; length - at >= RATE; at += RATE) {
    store(out + at, x->s[0] ^ load(in + at));
    store(out + at + 8, x->s[1] ^ load(in + at + 8));
    absorb(x, plain + at);
    permute(x, 8);
  }
  for (size_t i = 0; at + i < length; i++) {
    out[at + i] = in[at + i] ^ (uint8_t)(x->s[i / 8] >> 8 * (i % 8));
  }
  absorb_last(x, plain + at, length - at);
}

static void finish(state *x, const uint8_t *key, uint8_t tag[TAG_BYTES]) {
  x->s[2] ^= load(key);
  x->s[3] ^= load(key + 8);
  permute(x, 12);
  store(tag, x->s[3] ^ load(key));
  store(tag + 8, x->s[4] ^ load(key + 8));
}

ptrdiff_t ascon_seal(const uint8_t key[KEY_BYTES], const uint8_t nonce[NONCE_BYTES],
                     const uint8_t *header, size_t header_length, const uint8_t *plain,
                     size_t length, uint8_t *sealed) {
  state x = begin(key, nonce, header, header_length);
  crypt_text(&x, plain, sealed, plain, length);
  finish(&x, key, sealed + length);
  return (ptrdiff_t)(length + TAG_BYTES);
}

ptrdiff_t ascon_open(const uint8_t key[KEY_BYTES], const uint8_t nonce[NONCE_BYTES],
                     const uint8_t *header, size_t header_length, const uint8_t *sealed,
                     size_t length, uint8_t *plain) {
  if (length < TAG_BYTES) {
    return -1;
  }
  length -= TAG_BYTES;
  uint8_t tag[TAG_BYTES];
  state x = begin(key, nonce, header, header_length);
  crypt_text(&x, sealed, plain, plain, length);
  finish(&x, key, tag);
  // The whole tag is compared, so the time does not tell where a forgery went wrong.
  if ((load(tag) ^ load(sealed + length)) | (load(tag + 8) ^ load(sealed + length + 8))) {
    memset(plain, 0, length);
    return -1;
  }
  return (ptrdiff_t)length;
}

// ---- What curvecall calls. The state is the key, and zeros fill up the nonce. ----

int curvecall_version(void) { return CURVECALL_VERSION; }

const char *curvecall_name(void) { return "ascon-aead128"; }

size_t curvecall_overhead(void) { return TAG_BYTES; }

void *curvecall_cipher_new(const uint8_t key[CURVECALL_KEY_BYTES]) {
  void *cipher = malloc(KEY_BYTES);
  return cipher ? memcpy(cipher, key, KEY_BYTES) : NULL;
}

void curvecall_cipher_free(void *cipher) { free(cipher); }

ptrdiff_t curvecall_seal(void *cipher, const uint8_t nonce[CURVECALL_NONCE_BYTES],
                         const uint8_t *header, size_t header_length, const uint8_t *plain,
                         size_t length, uint8_t *sealed) {
  uint8_t whole[NONCE_BYTES] = {0};
  memcpy(whole, nonce, CURVECALL_NONCE_BYTES);
  return ascon_seal(cipher, whole, header, header_length, plain, length, sealed);
}

ptrdiff_t curvecall_open(void *cipher, const uint8_t nonce[CURVECALL_NONCE_BYTES],
                         const uint8_t *header, size_t header_length, const uint8_t *sealed,
                         size_t length, uint8_t *plain) {
  uint8_t whole[NONCE_BYTES] = {0};
  memcpy(whole, nonce, CURVECALL_NONCE_BYTES);
  return ascon_open(cipher, whole, header, header_length, sealed, length, plain);
}
