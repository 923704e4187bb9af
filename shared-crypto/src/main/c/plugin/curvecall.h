// Your own cipher or curve arithmetic for curvecall, as a shared library.
//
// Define the first two functions, and then those of a cipher, of an engine, or of both.
// A state is used by one thread at a time, but several states may be in use at once.
// No two buffers overlap, and none is yours once the function has returned.
// Text ends with a zero byte, and text that you return must stay valid.
// A function must return within 3 seconds, and must leave standard input and output alone.
#ifndef CURVECALL_H
#define CURVECALL_H

#include <stddef.h>
#include <stdint.h>

#define CURVECALL_VERSION 1
#define CURVECALL_KEY_BYTES 32
#define CURVECALL_NONCE_BYTES 12

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

// Returns CURVECALL_VERSION.
int curvecall_version(void);

// What results call it: 1 to 32 lower-case letters, digits and dashes.
const char *curvecall_name(void);

// ---- A cipher, for --suite ----

// The most bytes that sealing adds to a payload.
size_t curvecall_overhead(void);

// Returns a state, or NULL if it fails. The key comes from the call's secret, and is uniformly
// random, so use as much of it as you need. Each end of a stream makes its own state.
void *curvecall_cipher_new(const uint8_t key[CURVECALL_KEY_BYTES]);
void curvecall_cipher_free(void *cipher);

// Writes from `length` to `length` + overhead bytes, and returns how many.
// No nonce is sealed twice under one key. The receiver knows it and the RTP header, so send
// neither.
ptrdiff_t curvecall_seal(void *cipher, const uint8_t nonce[CURVECALL_NONCE_BYTES],
                         const uint8_t *header, size_t header_length, const uint8_t *plain,
                         size_t length, uint8_t *sealed);

// Writes at most `length` bytes, and returns the payload's length, or -1 to reject the packet.
// Packets may be lost, late or forged, and of any length, even less than the overhead.
ptrdiff_t curvecall_open(void *cipher, const uint8_t nonce[CURVECALL_NONCE_BYTES],
                         const uint8_t *header, size_t header_length, const uint8_t *sealed,
                         size_t length, uint8_t *plain);

// ---- An engine, for --engine ----

// Its curves with commas between them, as `curvecall curve list` or your curve file names them.
const char *curvecall_curves(void);

// Returns a state for one of those curves, or NULL if it fails.
void *curvecall_engine_new(const char *curve);
void curvecall_engine_free(void *engine);

// Writes scalar times point, and returns 0. Returns -1 if the point is not on the curve.
// If `point` is NULL, it multiplies the base point. The product has `point_length` bytes.
// A point is 04, x, y. Numbers are big-endian and of fixed length, and the scalar is in 1..n-1.
// With a cofactor h, refuse a point outside the subgroup, or give (scalar / h mod n) (h point).
// On X25519 and X448, all three are as in RFC 7748, and a product of zeros may be returned.
int curvecall_multiply(void *engine, const uint8_t *scalar, size_t scalar_length,
                       const uint8_t *point, size_t point_length, uint8_t *product);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
