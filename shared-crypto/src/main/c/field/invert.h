// Inversion by the division steps of Bernstein and Yang's "Fast constant-time gcd computation and
// modular inversion". Starting from delta = 1/2, 590 steps take any 256-bit g to 0, and f to 1 or
// -1. We always run 11 x 3 x 18 = 594. Throughout, d a = f R^2 and e a = g R^2 modulo p.
#pragma once

#include "field.h"

enum { STEPS = 18, RUNS = 3, BATCHES = 11, SIGNED_BITS = RUNS * STEPS, SIGNED_LIMBS = 5 };

static const int64_t SIGNED_MASK = (INT64_C(1) << SIGNED_BITS) - 1;

// Limbs of 54 bits, of which the top one is signed.
typedef struct {
  int64_t limb[SIGNED_LIMBS];
} signed_number;

// What n steps do to (f, g), times 2^n. The magnitudes of each row add up to at most 2^n.
typedef struct {
  int64_t ff, fg, gf, gg;
} transition;

// The next 18 steps depend only on the low 18 bits of f and g. A step is linear, so those bits and
// a row of the matrix can share one word, as three signed numbers. At the end these are at bits 0,
// 20 and 40, and none is above 2^18 in magnitude. No sum on the way passes 2^60.
INLINE transition take_steps(int64_t *zeta, uint64_t low_f, uint64_t low_g) {
  enum { FIELD = STEPS + 2 };
  const uint64_t low = (UINT64_C(1) << STEPS) - 1;
  int64_t f = (int64_t)(low_f & low) + (INT64_C(1) << (FIELD + STEPS));
  int64_t g = (int64_t)(low_g & low) + (INT64_C(1) << (2 * FIELD + STEPS));
  int64_t z = *zeta;
  _Pragma("GCC unroll 6") for (int step = 0; step < STEPS; step++) {
    // An odd g gets f added; or, if delta is positive, taken away, and then the old g becomes f.
    int64_t positive = (int64_t)opaque((uint64_t)(z >> 63));
    int64_t odd = (int64_t)opaque(-((uint64_t)g & 1));
    int64_t swap = positive & odd;
    g += ((f ^ positive) - positive) & odd;
    z = (z ^ swap) - 1;
    f += g & swap;
    g >>= 1;
  }
  *zeta = z;
  // Adding half of a field's range makes it non-negative, so that it borrows nothing from the next.
  const int64_t half = INT64_C(1) << (FIELD - 1);
  const int64_t mask = 2 * half - 1;
  f += half + (half << FIELD);
  g += half + (half << FIELD);
  return (transition){((f >> FIELD) & mask) - half, f >> (2 * FIELD), ((g >> FIELD) & mask) - half,
                      g >> (2 * FIELD)};
}

// Each run uses up 18 of the 54 low bits.
INLINE transition take_batch(int64_t *zeta, uint64_t f, uint64_t g) {
  transition all = {1, 0, 0, 1};
  for (int run = 0; run < RUNS; run++) {
    transition t = take_steps(zeta, f, g);
    uint64_t next_f = ((uint64_t)t.ff * f + (uint64_t)t.fg * g) >> STEPS;
    g = ((uint64_t)t.gf * f + (uint64_t)t.gg * g) >> STEPS;
    f = next_f;
    all = (transition){t.ff * all.ff + t.fg * all.gf, t.ff * all.fg + t.fg * all.gg,
                       t.gf * all.ff + t.gg * all.gf, t.gf * all.fg + t.gg * all.gg};
  }
  return all;
}

INLINE signed_number signed_from(u256 a) {
  signed_number r;
  UNROLL
  for (int i = 0; i < SIGNED_LIMBS; i++) {
    r.limb[i] = (int64_t)u256_bits(&a, i * SIGNED_BITS, SIGNED_BITS);
  }
  return r;
}

// (u x + v y + m p) / 2^54, where m is below 2^54 and makes the division exact. For f and g it is
// exact already. No sum passes 2^111.
INLINE signed_number combine(int64_t u, const signed_number *x, int64_t v, const signed_number *y,
                             bool modulo_prime) {
  const signed_number prime = signed_from(PRIME);
  uint64_t lowest = (uint64_t)u * (uint64_t)x->limb[0] + (uint64_t)v * (uint64_t)y->limb[0];
  int64_t m = modulo_prime ? (int64_t)(lowest * MINUS_INVERSE_OF_PRIME) & SIGNED_MASK : 0;
  signed_number r;
  int128 sum = 0;
  UNROLL
  for (int i = 0; i < SIGNED_LIMBS; i++) {
    sum += (int128)u * x->limb[i] + (int128)v * y->limb[i] + (int128)m * prime.limb[i];
    if (i > 0) {
      r.limb[i - 1] = (int64_t)sum & SIGNED_MASK;
    }
    sum >>= SIGNED_BITS;
  }
  r.limb[SIGNED_LIMBS - 1] = (int64_t)sum;
  return r;
}

INLINE void transform(transition t, signed_number *x, signed_number *y, bool modulo_prime) {
  signed_number next_x = combine(t.ff, x, t.fg, y, modulo_prime);
  *y = combine(t.gf, x, t.gg, y, modulo_prime);
  *x = next_x;
}

// A batch adds less than p to the magnitudes of d and e, so they stay below 12p. Adding 16p makes
// the result positive and below 2^261.
static fe fe_from_signed(signed_number a, int64_t negate) {
  const signed_number prime = signed_from(PRIME);
  uint64_t l[SIGNED_LIMBS];
  int64_t carry = 0;
  for (int i = 0; i < SIGNED_LIMBS; i++) {
    carry += ((a.limb[i] ^ negate) - negate) + 16 * prime.limb[i];
    l[i] = (uint64_t)(carry & SIGNED_MASK);
    carry >>= SIGNED_BITS;
  }
  u256 low = {{l[0] | l[1] << 54, l[1] >> 10 | l[2] << 44, l[2] >> 20 | l[3] << 34,
               l[3] >> 30 | l[4] << 24}};
  fe top = times(fe_from_u256((u256){{l[4] >> 40}}), fe_from_u256(R_TIMES_2_256));
  return fe_add(times(fe_from_u256(low), fe_one()), top);
}

// Zero gives zero.
NOINLINE fe fe_invert(fe a) {
  signed_number f = signed_from(PRIME);
  signed_number g = signed_from(fe_to_u256(a));
  signed_number d = {{0}};
  signed_number e = signed_from(R_SQUARED);
  int64_t zeta = -1; // -(delta + 1/2)
  for (int batch = 0; batch < BATCHES; batch++) {
    transition t = take_batch(&zeta, (uint64_t)f.limb[0], (uint64_t)g.limb[0]);
    transform(t, &f, &g, false);
    transform(t, &d, &e, true);
  }
  return fe_from_signed(d, (int64_t)opaque((uint64_t)(f.limb[SIGNED_LIMBS - 1] >> 63)));
}

// Montgomery's trick: one inversion, and three multiplications for each further element.
NOINLINE void invert_all(u256 *elements, size_t count) {
  fe products[MOST_PRODUCTS];
  products[0] = fe_from_u256(elements[0]);
  for (size_t i = 1; i < count; i++) {
    products[i] = times(products[i - 1], fe_from_u256(elements[i]));
  }
  fe inverse = fe_invert(products[count - 1]);
  for (size_t i = count - 1; i > 0; i--) {
    fe own = times(inverse, products[i - 1]);
    inverse = times(inverse, fe_from_u256(elements[i]));
    elements[i] = fe_to_u256(own);
  }
  elements[0] = fe_to_u256(inverse);
}
