// The chains of carries that all fields are made of, in plain C. Each changes the words of t: n of
// them, or else WORDS.
#pragma once

#include "../words.h"

#define UP_TO(n, i, ...) \
  EACH_WORD(             \
      i, if (i < (n)) { __VA_ARGS__; })

// Returns the high word of a b.
INLINE uint64_t multiply_word(uint64_t *low, uint64_t a, uint64_t b) {
#ifdef __wasm__
  // It has no wide product, and clang would call a function for each. No sum here passes 2^64.
  uint64_t bottom = (a & UINT32_MAX) * (b & UINT32_MAX);
  uint64_t first = (a >> 32) * (b & UINT32_MAX) + (bottom >> 32);
  uint64_t second = (a & UINT32_MAX) * (b >> 32) + (first & UINT32_MAX);
  *low = second << 32 | (bottom & UINT32_MAX);
  return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
#else
  uint128 product = (uint128)a * b;
  *low = (uint64_t)product;
  return (uint64_t)(product >> 64);
#endif
}

// t += a b + carry. Returns the word above, which holds all that is left.
INLINE uint64_t add_product(uint64_t *t, uint64_t a, uint64_t b, uint64_t carry) {
  uint64_t low;
  uint64_t high = multiply_word(&low, a, b);
  high += __builtin_add_overflow(low, *t, &low);
  return high + __builtin_add_overflow(low, carry, t);
}

// t += a b. Returns the word above.
INLINE uint64_t add_row(int n, uint64_t *t, const uint64_t *a, uint64_t b) {
  uint64_t carry = 0;
  UP_TO(n, i, carry = add_product(&t[i], a[i], b, carry));
  return carry;
}

// t = a b
INLINE uint64_t multiply_row(int n, uint64_t *t, const uint64_t *a, uint64_t b) {
  UP_TO(n, i, t[i] = 0);
  return add_row(n, t, a, b);
}

// These two return the carry. Compilers seldom find the CPU's own instruction unless they are told.
INLINE uint64_t add_word(uint64_t *t, uint64_t a, uint64_t carry) {
  unsigned long long result;
#if __has_builtin(__builtin_addcll)
  *t = __builtin_addcll(*t, a, carry, &result);
  return result;
#elif __has_builtin(__builtin_ia32_addcarryx_u64)
  carry = __builtin_ia32_addcarryx_u64((unsigned char)carry, *t, a, &result);
  *t = result;
  return carry;
#else
  result = *t + a;
  *t = result + carry;
  return (uint64_t)(result < a) + (*t < carry);
#endif
}

INLINE uint64_t subtract_word(uint64_t *t, uint64_t a, uint64_t borrow) {
  unsigned long long result;
#if __has_builtin(__builtin_subcll)
  *t = __builtin_subcll(*t, a, borrow, &result);
  return result;
#elif __has_builtin(__builtin_ia32_sbb_u64)
  borrow = __builtin_ia32_sbb_u64((unsigned char)borrow, *t, a, &result);
  *t = result;
  return borrow;
#else
  result = *t - a;
  uint64_t next = (uint64_t)(*t < a) + (result < borrow);
  *t = result - borrow;
  return next;
#endif
}

// WebAssembly has no carry flag. If clang knows a carry to be 0 or 1, it may add it by a select.
#ifdef __wasm__
#define PASSED_ON(carry) opaque(carry)
#else
#define PASSED_ON(carry) (carry)
#endif

// t += a. Returns the carry as a mask.
INLINE uint64_t add_words(int n, uint64_t *t, const uint64_t *a) {
  uint64_t carry = 0;
  UP_TO(n, i, carry = PASSED_ON(add_word(&t[i], a[i], carry)));
  return opaque(-carry);
}

// t -= a. Returns the borrow as a mask.
INLINE uint64_t subtract_words(int n, uint64_t *t, const uint64_t *a) {
  uint64_t borrow = 0;
  UP_TO(n, i, borrow = PASSED_ON(subtract_word(&t[i], a[i], borrow)));
  return opaque(-borrow);
}

// For a sum or difference that is known to fit, or whose carry is not wanted.
#define add_without_carry (void)add_words
#define subtract_without_borrow (void)subtract_words

// t = a, if the mask is set.
INLINE void replace_words(int n, uint64_t *t, const uint64_t *a, uint64_t mask) {
  mask = opaque(mask);
  UP_TO(n, i, t[i] ^= mask & (t[i] ^ a[i]));
}

INLINE void halve_words(uint64_t *t) {
  EACH_WORD(i, t[i] = t[i] >> 1 | (i + 1 < WORDS ? t[i + 1] << 63 : 0));
}

// Here t has twice WORDS words. Word i of a gives its square to words 2i and 2i + 1.
INLINE void double_and_add_squares(uint64_t *t, const uint64_t *a) {
  uint64_t shifted_out = 0;
  uint64_t carry = 0;
  EACH_WORD(i, {
    uint64_t even = t[2 * i] << 1 | shifted_out;
    uint64_t odd = t[2 * i + 1] << 1 | t[2 * i] >> 63;
    shifted_out = t[2 * i + 1] >> 63;
    uint64_t high = add_product(&even, a[i], a[i], carry);
    carry = __builtin_add_overflow(odd, high, &t[2 * i + 1]);
    t[2 * i] = even;
  });
}
