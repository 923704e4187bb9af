// The field that point.h needs, in eight lanes.
//
// - A factor has limbs from 0 to 2^52 - 1, because IFMA reads no more. fe_carry gives that.
// - A product has limbs from 0 to 2^57, so fe_carry takes a sum of up to eight.
#pragma once

#include "vector.h"

#include "../field/limbs.h"

typedef struct {
  fe x, y;
} affine;

typedef struct {
  fe x, y, z;
} point;

// Column i has the weight 2^(52 i). It is a sum of at most nine halves of products.
typedef struct {
  word column[2 * LIMBS];
} wide;

#ifdef P256
// Five times, adds the q p that clears the lowest column. As p + 1 = 2^96 + 2^192 + p4 2^208, that
// takes three products. A column gains at most six halves and a carry, so it stays below 2^56.
INLINE fe reduce(wide t) {
  word *c = t.column;
  EACH_LIMB (i) {
    word q = c[i];
    word p1 = in_every_lane(prime_limb(1) + 1);
    word p3 = in_every_lane(prime_limb(3));
    word p4 = in_every_lane(prime_limb(4));
    c[i + 1] = add_low(c[i + 1] + (q >> LIMB_BITS), q, p1);
    c[i + 2] = add_high(c[i + 2], q, p1);
    c[i + 3] = add_low(c[i + 3], q, p3);
    c[i + 4] = add_low(add_high(c[i + 4], q, p3), q, p4);
    c[i + 5] = add_high(c[i + 5], q, p4);
  }
  return (fe){{c[5], c[6], c[7], c[8], c[9]}};
}
#else
// 2^260 counts as 5712. A high column is below 2^56, so its bits past 52 fold on their own. What
// passes the fifth column is below 2^13, and folds again. No limb passes 11 x 2^52.
INLINE fe reduce(wide t) {
  const word fold = in_every_lane(FOLD_OF_LIMBS);
  word *c = t.column;
  fe r;
  EACH_LIMB (i) {
    r.limb[i] = add_low(c[i], c[LIMBS + i], fold);
  }
  UNROLL
  for (int i = 0; i < TOP; i++) {
    word high = c[LIMBS + i];
    r.limb[i + 1] = add_high(r.limb[i + 1], high, fold) + small_product(high >> LIMB_BITS, fold);
  }
  r.limb[0] = add_low(r.limb[0], add_high((word){0}, c[LIMBS + TOP], fold), fold);
  return r;
}
#endif

INLINE fe fe_carry(fe a) { return normalised(a); }

INLINE fe fe_multiply(fe a, fe b) {
  wide t = {{{0}}};
  EACH_LIMB (i) {
    EACH_LIMB (j) {
      t.column[i + j] = add_low(t.column[i + j], a.limb[i], b.limb[j]);
      t.column[i + j + 1] = add_high(t.column[i + j + 1], a.limb[i], b.limb[j]);
    }
  }
  return reduce(t);
}

INLINE fe fe_square(fe a) {
  wide t = {{{0}}};
  EACH_LIMB (i) {
    UNROLL
    for (int j = i + 1; j < LIMBS; j++) {
      t.column[i + j] = add_low(t.column[i + j], a.limb[i], a.limb[j]);
      t.column[i + j + 1] = add_high(t.column[i + j + 1], a.limb[i], a.limb[j]);
    }
  }
  EACH_LIMB (i) {
    t.column[i + i] = add_low(t.column[i + i] * 2, a.limb[i], a.limb[i]);
    t.column[i + i + 1] = add_high(t.column[i + i + 1] * 2, a.limb[i], a.limb[i]);
  }
  return reduce(t);
}

// Eight elements in the form of curve.h, one for each lane.
NOINLINE fe fe_gather(const u256 elements[LANES]) {
  word words[WORDS] = {{0}};
  for (int i = 0; i < WORDS; i++) {
    for (int lane = 0; lane < LANES; lane++) {
      words[i][lane] = (int64_t)elements[lane].w[i];
    }
  }
  return fe_from_words(words, SCALE_BITS);
}

NOINLINE void fe_scatter(u256 elements[LANES], fe a) {
  word words[WORDS];
  fe_to_words(words, a);
  for (int i = 0; i < WORDS; i++) {
    for (int lane = 0; lane < LANES; lane++) {
      elements[lane].w[i] = (uint64_t)words[i][lane];
    }
  }
}

// One inversion of a single element serves all the lanes, and is quicker than a power in lanes.
INLINE fe fe_inverse(fe a, inverter *invert) {
  u256 elements[LANES];
  fe_scatter(elements, a);
  invert(elements, LANES);
  return fe_gather(elements);
}

// Reads every entry, and keeps each lane's own by a mask.
INLINE affine table_entry(const affine table[ENTRIES], word index) {
  affine r = {0};
  for (int entry = 0; entry < ENTRIES; entry++) {
    word mask = equal_mask(index, entry);
    EACH_LIMB (i) {
      r.x.limb[i] |= table[entry].x.limb[i] & mask;
      r.y.limb[i] |= table[entry].y.limb[i] & mask;
    }
  }
  return r;
}
