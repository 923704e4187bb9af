// Numbers, and the two habits that keep secrets out of branches and out of dead memory.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define NOINLINE static __attribute__((noinline, unused))
#ifdef QUICK_TO_COMPILE // for the tests that take the compiler longer than the CPU
#define INLINE NOINLINE
#define UNROLL
#else
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 18")
#endif
#define ROLLED _Pragma("GCC unroll 1")
#define UNUSED __attribute__((unused))

// Runs a statement with the constant i from 0 to count - 1. The compiler would unroll a loop only
// after inlining it, and so again for each use, which takes it far longer.
#define REPEAT(count, i, ...) JOINED(REPEAT, count, TIMES)(i, __VA_ARGS__)
// NOLINTBEGIN(bugprone-macro-parentheses): it declares i
#define WITH(i, value, ...) \
  {                         \
    enum { i = value };     \
    __VA_ARGS__;            \
  }
// NOLINTEND(bugprone-macro-parentheses)
#define REPEAT_3_TIMES(i, ...) \
  WITH(i, 0, __VA_ARGS__) WITH(i, 1, __VA_ARGS__) WITH(i, 2, __VA_ARGS__)
#define REPEAT_4_TIMES(i, ...) REPEAT_3_TIMES(i, __VA_ARGS__) WITH(i, 3, __VA_ARGS__)
#define REPEAT_5_TIMES(i, ...) REPEAT_4_TIMES(i, __VA_ARGS__) WITH(i, 4, __VA_ARGS__)
#define REPEAT_6_TIMES(i, ...) REPEAT_5_TIMES(i, __VA_ARGS__) WITH(i, 5, __VA_ARGS__)
#define REPEAT_7_TIMES(i, ...) REPEAT_6_TIMES(i, __VA_ARGS__) WITH(i, 6, __VA_ARGS__)
#define REPEAT_8_TIMES(i, ...) REPEAT_7_TIMES(i, __VA_ARGS__) WITH(i, 7, __VA_ARGS__)
#define REPEAT_9_TIMES(i, ...) REPEAT_8_TIMES(i, __VA_ARGS__) WITH(i, 8, __VA_ARGS__)

// These expand their arguments first.
#define QUOTED(text) QUOTED_AS_IT_IS(text)
#define QUOTED_AS_IT_IS(text) #text
#define JOINED(a, b, c) JOINED_AS_THEY_ARE(a, b, c)
#define JOINED_AS_THEY_ARE(a, b, c) a##_##b##_##c

#ifndef __SIZEOF_INT128__
#error "the native engine needs a 64-bit CPU"
#endif
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the CPU must be little-endian");

__extension__ typedef unsigned __int128 uint128;
__extension__ typedef __int128 int128;

enum { MOST_WORDS = 9, MOST_BYTES = 66 };

// The lowest word comes first.
typedef struct {
  uint64_t w[MOST_WORDS];
} number;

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

// A mask has all its bits set, or none.
INLINE uint64_t mask_if_zero(const uint64_t *words, int count) {
  uint64_t any = 0;
  for (int i = 0; i < count; i++) {
    any |= words[i];
  }
  // Clang would see a comparison with 0 here, and for WebAssembly make it a select.
  return opaque((opaque(any | -any) >> 63) - 1);
}

// Fewer than 64 bits, from a public place. Those past the top are 0.
INLINE uint64_t number_bits(const number *a, unsigned from, unsigned count) {
  unsigned word = from / 64;
  uint64_t above = word + 1 < MOST_WORDS ? a->w[word + 1] : 0;
  uint64_t bits = (a->w[word] >> (from % 64)) | (above << 1 << (63 - from % 64));
  return bits & ((UINT64_C(1) << count) - 1);
}
