// An element as five signed limbs of weight 2^(52 i), which sums need not carry between. A limb is
// a `word`: one integer in portable.h, and eight in lanes. Those two bring their own products.
//
// For P-256, Montgomery's R is here 2^260, which is 16 times that of curve.h.
#pragma once

#include "../curve.h"

enum { LIMBS = 5, TOP = LIMBS - 1, TOP_BITS = 256 - TOP * LIMB_BITS };

// NOLINTBEGIN(bugprone-macro-parentheses): it declares i
#define EACH_LIMB(i) \
  UNROLL             \
  for (int i = 0; (i) < LIMBS; (i)++)
// NOLINTEND(bugprone-macro-parentheses)

typedef struct {
  word limb[LIMBS];
} fe;

INLINE int64_t prime_limb(int i) { return (int64_t)u256_bits(&PRIME, i * LIMB_BITS, LIMB_BITS); }

// Also for negative words, where C leaves << undefined.
INLINE word shift_left(word a, int bits) { return (word)((unsigned_word)a << bits); }

#ifdef P256
enum { SCALE_BITS = 4 };

// a + times 2^256, as 2^256 = 2^224 - 2^192 - 2^96 + 1. No limb changes by more than 2^57.
INLINE fe add_multiple_of_2_256(fe a, word times) {
  a.limb[0] += times;
  a.limb[1] -= shift_left(times, 96 - LIMB_BITS);
  a.limb[3] -= shift_left(times, 192 - 3 * LIMB_BITS);
  a.limb[4] += shift_left(times, 224 - 4 * LIMB_BITS);
  return a;
}
#else
enum { SCALE_BITS = 0, FOLD_OF_LIMBS = FOLD << (LIMBS * LIMB_BITS - 256) };

INLINE fe add_multiple_of_2_256(fe a, word times) {
  a.limb[0] += small_product(times, (word){0} + FOLD);
  return a;
}
#endif

INLINE fe pass_carries_up(fe a) {
  UNROLL
  for (int i = 0; i < TOP; i++) {
    a.limb[i + 1] += a.limb[i] >> LIMB_BITS;
    a.limb[i] &= LIMB_MASK;
  }
  return a;
}

// Folds all that is past 2^256, less one 2^256, so the top limb is left from 2^48 to 2^49.
INLINE fe fold_top(fe a) {
  const int64_t one = INT64_C(1) << TOP_BITS;
  word times = (a.limb[TOP] >> TOP_BITS) - 1;
  a.limb[TOP] = (a.limb[TOP] & (one - 1)) | one;
  return add_multiple_of_2_256(a, times);
}

// From limbs below 2^60 in magnitude, to limbs from 0 to 2^52 - 1 and a number below 3p. The fold
// and the carries change the top limb by less than 2^29, so it stays positive.
INLINE fe normalised(fe a) { return pass_carries_up(fold_top(a)); }

INLINE fe fe_add(fe a, fe b) {
  EACH_LIMB (i) {
    a.limb[i] += b.limb[i];
  }
  return a;
}

INLINE fe fe_subtract(fe a, fe b) {
  EACH_LIMB (i) {
    a.limb[i] -= b.limb[i];
  }
  return a;
}

// Adds p to an odd number. A limb's lowest bit then moves to the top of the limb below.
INLINE fe fe_half(fe a) {
  word odd = opaque_word(-(a.limb[0] & 1));
  EACH_LIMB (i) {
    a.limb[i] += odd & prime_limb(i);
  }
  EACH_LIMB (i) {
    word from_above = i < TOP ? shift_left(a.limb[i + 1] & 1, LIMB_BITS - 1) : (word){0};
    a.limb[i] = (a.limb[i] >> 1) + from_above;
  }
  return a;
}

INLINE fe fe_choose(word mask, fe if_set, fe otherwise) {
  mask = opaque_word(mask);
  EACH_LIMB (i) {
    otherwise.limb[i] ^= mask & (if_set.limb[i] ^ otherwise.limb[i]);
  }
  return otherwise;
}

// Below p.
NOINLINE fe fe_canonical(fe a) {
  a = normalised(a);
  for (int round = 0; round < 2; round++) {
    fe less;
    EACH_LIMB (i) {
      less.limb[i] = a.limb[i] - prime_limb(i);
    }
    less = pass_carries_up(less);
    a = fe_choose(less.limb[TOP] >> 63, a, less);
  }
  return a;
}

INLINE word fe_is_zero(fe a) {
  a = fe_canonical(a);
  return ((a.limb[0] | a.limb[1] | a.limb[2] | a.limb[3] | a.limb[4]) - 1) >> 63;
}

// From four 64-bit words, times 2^shift. Five limbs hold that.
INLINE fe fe_from_words(const word words[WORDS], int shift) {
  fe r;
  EACH_LIMB (i) {
    int from = i * LIMB_BITS - shift;
    word bits = from < 0 ? shift_left(words[0], -from)
                         : (word)((unsigned_word)words[from / 64] >> (from % 64));
    if (from > 0 && from % 64 > 64 - LIMB_BITS && from / 64 + 1 < WORDS) {
      bits |= shift_left(words[from / 64 + 1], 64 - from % 64);
    }
    r.limb[i] = bits & LIMB_MASK;
  }
  return r;
}

INLINE fe fe_constant(u256 a, int shift) {
  word words[WORDS];
  UNROLL
  for (int i = 0; i < WORDS; i++) {
    words[i] = (word){0} + (int64_t)a.w[i];
  }
  return fe_from_words(words, shift);
}

INLINE fe fe_one(void) { return fe_constant(R_ITSELF, SCALE_BITS); }

INLINE fe fe_multiply(fe a, fe b);

// In the form of curve.h, and below p. The product takes the limbs' own scale off.
INLINE void fe_to_words(word words[WORDS], fe a) {
  a = fe_canonical(SCALE_BITS > 0 ? fe_multiply(a, fe_constant(R_ITSELF, 0)) : a);
  UNROLL
  for (int i = 0; i < WORDS; i++) {
    int used = i * (64 - LIMB_BITS);
    words[i] = a.limb[i] >> used | shift_left(a.limb[i + 1], LIMB_BITS - used);
  }
}
