// The field in plain C, for any 64-bit CPU.
//
// A product's limbs are below 2^53 in magnitude. A factor's may be up to 2^56, which is a sum of
// eight products. So a column of five products is below 2^115, and sums need no carrying.
#pragma once

#include "../words.h"

typedef uint64_t unsigned_word;

INLINE word opaque_word(word mask) { return (word)opaque((uint64_t)mask); }

INLINE word small_product(word a, word b) { return a * b; }

#include "limbs.h"

enum { COLUMNS = 2 * LIMBS - 1 };

// The terms of weight 2^(52 k).
INLINE int128 column(const fe *a, const fe *b, bool square, int k) {
  int128 sum = 0;
  EACH_LIMB (i) {
    int j = k - i;
    if (j >= 0 && j < LIMBS && (!square || i <= j)) {
      sum += (int128)(square && i < j ? 2 * a->limb[i] : a->limb[i]) * b->limb[j];
    }
  }
  return sum;
}

INLINE word take_limb(int128 *sum) {
  word limb = (word)*sum & LIMB_MASK;
  *sum >>= LIMB_BITS;
  return limb;
}

#ifdef P256
// Adds the multiple q p that clears the five lowest columns, where p + 1 = 2^96 + 2^192 + p4 2^208.
// A factor's top limb is below 2^53, so the result's is below 2^55 before it is folded.
INLINE fe product(fe a, fe b, bool square) {
  word q[LIMBS];
  fe r;
  int128 sum = 0;
  UNROLL
  for (int k = 0; k < COLUMNS; k++) {
    sum += column(&a, &b, square, k);
    EACH_LIMB (i) {
      if (k - i == 1 || k - i == 3 || k - i == 4) {
        sum += (int128)q[i] * opaque_word(prime_limb(k - i) + (k - i == 1));
      }
    }
    *(k < LIMBS ? &q[k] : &r.limb[k - LIMBS]) = take_limb(&sum);
  }
  r.limb[TOP] = (word)sum;
  return fold_top(r);
}
#else
// 2^260 counts as 5712. The high columns become limbs first, of which the last is below 2^61. What
// passes the fifth column is below 2^63, and its fold adds less than 2^24 to the second limb.
INLINE fe product(fe a, fe b, bool square) {
  const word fold = opaque_word(FOLD_OF_LIMBS);
  fe r;
  int128 high = 0;
  int128 low = 0;
  EACH_LIMB (k) {
    high += column(&a, &b, square, k + LIMBS);
    low += column(&a, &b, square, k) + (int128)(k < TOP ? take_limb(&high) : (word)high) * fold;
    r.limb[k] = take_limb(&low);
  }
  low = (int128)(word)low * fold + r.limb[0];
  r.limb[0] = take_limb(&low);
  r.limb[1] += (word)low;
  return r;
}
#endif

INLINE fe fe_multiply(fe a, fe b) { return product(a, b, false); }

INLINE fe fe_square(fe a) { return product(a, a, true); }

INLINE fe fe_from_u256(u256 a) { return fe_constant(a, SCALE_BITS); }

NOINLINE u256 fe_to_u256(fe a) {
  u256 r;
  fe_to_words((word *)r.w, a);
  return r;
}
