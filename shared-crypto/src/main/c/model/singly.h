// One multiplication at a time, over the field that was included first.
#pragma once

typedef int64_t word; // a digit or a mask

// The widest vector that this copy of the code may assume. A wider one would live in memory.
#ifdef MULX
typedef int32_t chunk __attribute__((vector_size(32), may_alias));
#define SCAN INLINE
#else
typedef int32_t chunk __attribute__((vector_size(16), may_alias));
#define SCAN NOINLINE
#endif

#define CARRY(a) (a)
#define CONSTANT(name) fe_load(c->own.name.w)

INLINE word digit_at(const signed_digits *k, int i) { return k->digit[i]; }

NOINLINE word fe_is_zero(const curve *c, fe a) {
  return (word)mask_if_zero(fe_store(c, a).w, MOST_WORDS);
}

// Our WebAssembly has no vectors, and clang would make selects of the comparisons of their parts.
INLINE chunk mask_if_equal(chunk indices, int32_t entry) {
#ifdef __wasm__
  uint64_t difference = (uint32_t)(indices[0] ^ entry);
  return (chunk){0} + (int32_t)mask_if_zero(&difference, 1);
#else
  return indices == entry;
#endif
}

// Reads every entry of a table, and keeps one by a mask. It takes two chunks of each at a time.
SCAN void scan(void *wanted, const void *table, size_t entry_bytes, word index) {
  const size_t chunks = entry_bytes / sizeof(chunk);
  const chunk *entries = table;
  chunk indices = (chunk){0} + (int32_t)opaque((uint64_t)index);
  for (size_t i = 0; i < chunks; i += 2) {
    size_t next = i + 1 < chunks ? i + 1 : i;
    chunk first = {0};
    chunk second = {0};
    UNROLL
    for (int32_t entry = 0; entry < ENTRIES; entry++) {
      chunk mask = mask_if_equal(indices, entry);
      first |= entries[(size_t)entry * chunks + i] & mask;
      second |= entries[(size_t)entry * chunks + next] & mask;
    }
    ((chunk *)wanted)[i] = first;
    ((chunk *)wanted)[next] = second;
  }
}

#include "models.h"

INLINE point point_from(const projective *p) {
  return (point){fe_load(p->x.w), fe_load(p->y.w), fe_load(p->z.w)};
}

NOINLINE void store_point(const curve *c, projective *out, const point *p) {
  *out = (projective){fe_store(c, p->x), fe_store(c, p->y), fe_store(c, p->z)};
}

static void multiply_one(const curve *c, projective *stored, const signed_digits *k) {
  point p = point_from(stored);
  multiply_in_model(c, &p, k);
  store_point(c, stored, &p);
}

// The coordinates of one entry of a fixed point's tables.
typedef struct {
  _Alignas(chunk) uint64_t w[3 * (MOST_WORDS + 1)];
} entry;

INLINE void look_up(UNUSED const curve *c, entry *r, const uint64_t *tables, size_t coordinates,
                    int row, word digit) {
  size_t words = coordinates * COORDINATE_WORDS(c);
  scan(r, tables + (size_t)row * ENTRIES * words, words * sizeof(uint64_t), INDEX_OF(digit));
}

#define COORDINATE(found, i) fe_load((found).w + (size_t)(i)*COORDINATE_WORDS(c))

// From the lowest digit up, with no doublings. Only the last addition can fail, as with windows.
INLINE point weierstrass_from_tables(const curve *c, const signed_digits *k,
                                     const uint64_t *tables) {
  int top = digit_count(c) - 1;
  entry found = {{0}};
  z_powers run = {CONSTANT(one), CONSTANT(one)};
  point sum;
  point before;
  ROLLED
  for (int i = 0; i <= top; i++) {
    look_up(c, &found, tables, 2, i, digit_at(k, i));
    affine term = {COORDINATE(found, 0), with_sign(c, COORDINATE(found, 1), digit_at(k, i))};
    if (i == 0) {
      sum = (point){term.x, term.y, ZERO};
    } else if (i < top) {
      add_affine(c, &sum, &term, &run);
    } else {
      end_run(c, &sum, &run);
      before = sum;
      add_affine(c, &sum, &term, NULL);
    }
  }
  fe a = CONSTANT(a);
  double_if_equal(c, &sum, &before, &a);
  return sum;
}

INLINE point edwards_from_tables(const curve *c, const signed_digits *k, const uint64_t *tables) {
  entry found = {{0}};
  extended sum = edwards_identity(c);
  addend term = {.z = ZERO};
  ROLLED
  for (int i = 0; i < digit_count(c); i++) {
    word digit = digit_at(k, i);
    look_up(c, &found, tables, 3, i, digit);
    term.x = with_sign(c, COORDINATE(found, 0), digit);
    term.y = COORDINATE(found, 1);
    term.dt = with_sign(c, COORDINATE(found, 2), digit);
    edwards_add(c, &sum, &term, ADDEND_IS_AFFINE | SUM_NEEDS_T);
  }
  return (point){sum.x, sum.y, sum.z};
}

static void multiply_fixed_one(const curve *c, projective *product, const signed_digits *k,
                               const uint64_t *const *tables) {
  point sum = IS_EDWARDS(c->model_of_tables) ? edwards_from_tables(c, k, *tables)
                                             : weierstrass_from_tables(c, k, *tables);
  store_point(c, product, &sum);
}

static const point_code singly = {ALL_MODELS, multiply_one, multiply_fixed_one, 24 << 10, 16 << 10};
