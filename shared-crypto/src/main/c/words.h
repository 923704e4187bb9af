// 256-bit numbers, and the two habits that keep secrets out of branches and out of dead memory.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define NOINLINE static __attribute__((noinline, unused))
#ifdef QUICK_TO_COMPILE // for the tests that take the compiler longer than the CPU
#define INLINE NOINLINE
#define UNROLL
#else
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 16")
#endif

#ifndef __SIZEOF_INT128__
#error "the native engine needs a 64-bit CPU"
#endif

__extension__ typedef unsigned __int128 uint128;
__extension__ typedef __int128 int128;

enum { WORDS = 4, NUMBER_BYTES = 32, LIMB_BITS = 52 };

static const int64_t LIMB_MASK = (INT64_C(1) << LIMB_BITS) - 1;

// The lowest word comes first.
typedef struct {
  uint64_t w[WORDS];
} u256;

// Hides a mask from the compiler, which could otherwise turn its use into a branch.
INLINE uint64_t opaque(uint64_t mask) {
  __asm__("" : "+r"(mask));
  return mask;
}

// A plain memset of memory that is never read again would be optimised away.
INLINE void wipe(void *memory, size_t bytes) {
  memset(memory, 0, bytes);
  __asm__ volatile("" : : "r"(memory) : "memory");
}

// Returns the borrow.
INLINE uint64_t u256_subtract(u256 *r, u256 a, u256 b) {
  uint64_t borrow = 0;
  UNROLL
  for (int i = 0; i < WORDS; i++) {
    uint128 difference = (uint128)a.w[i] - b.w[i] - borrow;
    r->w[i] = (uint64_t)difference;
    borrow = (uint64_t)(difference >> 64) & 1;
  }
  return borrow;
}

// A mask has all its bits set, or none.
INLINE u256 u256_choose(uint64_t mask, u256 if_set, u256 otherwise) {
  mask = opaque(mask);
  UNROLL
  for (int i = 0; i < WORDS; i++) {
    otherwise.w[i] ^= mask & (if_set.w[i] ^ otherwise.w[i]);
  }
  return otherwise;
}

INLINE u256 u256_from_big_endian(const uint8_t *bytes) {
  u256 r;
  UNROLL
  for (size_t i = 0; i < WORDS; i++) {
    memcpy(&r.w[i], bytes + 8 * (WORDS - 1 - i), 8);
    r.w[i] = __builtin_bswap64(r.w[i]);
  }
  return r;
}

INLINE void u256_to_big_endian(uint8_t *bytes, u256 a) {
  UNROLL
  for (size_t i = 0; i < WORDS; i++) {
    uint64_t swapped = __builtin_bswap64(a.w[i]);
    memcpy(bytes + 8 * (WORDS - 1 - i), &swapped, 8);
  }
}

// Fewer than 64 bits, from a public place. Those past the top are 0.
INLINE uint64_t u256_bits(const u256 *a, int from, int count) {
  int word = from / 64;
  uint64_t above = word + 1 < WORDS ? a->w[word + 1] : 0;
  uint64_t bits = (a->w[word] >> (from % 64)) | (above << 1 << (63 - from % 64));
  return bits & ((UINT64_C(1) << count) - 1);
}

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the CPU must be little-endian");
