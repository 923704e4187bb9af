// Scalar multiplication from bytes to bytes. It is compiled for each curve, with and without
// -DMULX.
#include "field/invert.h"

INLINE fe fe_inverse(fe a, inverter *invert) {
  (void)invert; // which only lanes need
  return fe_invert(a);
}

#include "point.h"

// More than the functions below use, which a test checks.
enum { STACK_BYTES = 16 << 10, STACK_BYTES_OF_PAIRS = 32 << 10, STACK_BYTES_OF_LANES = 56 << 10 };

// Wipes what a function that has just returned left on the stack, spilled registers included.
NOINLINE void wipe_below(size_t bytes) { wipe(__builtin_alloca(bytes), bytes); }

// Clang aligns the stack by pushing a leftover register, which the second call overwrites.
INLINE void wipe_stack(size_t bytes) {
  wipe_below(bytes);
  wipe_below(opaque(sizeof(u256)));
}

// Only an odd number has odd digits, so an even k takes the negated digits of n - k. A digit is a
// window of six bits with its lowest one set, less 32. The bit that is set in the next window
// cancels that subtraction. The top digit has no next window.
static void recode(signed_digits *r, const uint8_t *scalar) {
  u256 k = u256_from_big_endian(scalar);
  u256 negated;
  u256_subtract(&negated, ORDER, k);
  uint64_t even = opaque((k.w[0] & 1) - 1);
  k = u256_choose(even, negated, k);
  _Pragma("GCC unroll 52") for (int i = 0; i < DIGITS; i++) {
    uint64_t digit = (u256_bits(&k, WIDTH * i, WIDTH + 1) | 1) - (i < DIGITS - 1 ? 1 << WIDTH : 0);
    r->digit[i] = (int8_t)((digit ^ even) - even);
  }
}

INLINE fe from_plain(u256 a) { return times(fe_from_u256(a), fe_from_u256(R_SQUARED)); }

INLINE u256 to_plain(fe a) { return fe_to_u256(times(a, fe_from_u256((u256){{1}}))); }

INLINE affine_point stored(affine p) { return (affine_point){fe_to_u256(p.x), fe_to_u256(p.y)}; }

INLINE affine loaded(const affine_point *p) {
  return (affine){fe_from_u256(p->x), fe_from_u256(p->y)};
}

INLINE jacobian_point finished(point p) {
  return (jacobian_point){fe_to_u256(p.x), fe_to_u256(p.y), fe_to_u256(p.z)};
}

// The order is prime, so a point on the curve is in the group. The point is public.
static validity decode(affine_point *r, const uint8_t *encoded) {
  u256 x = u256_from_big_endian(encoded + 1);
  u256 y = u256_from_big_endian(encoded + 1 + NUMBER_BYTES);
  u256 unused;
  if (!u256_subtract(&unused, x, PRIME) || !u256_subtract(&unused, y, PRIME)) {
    return COORDINATE_TOO_LARGE;
  }
  affine p = {from_plain(x), from_plain(y)};
  *r = stored(p);
  fe cubic = fe_subtract(times(times(p.x, p.x), p.x), fe_add(fe_add(p.x, p.x), p.x));
  fe right = fe_add(cubic, from_plain(COEFFICIENT_B));
  return fe_is_zero(fe_subtract(times(p.y, p.y), right)) ? VALID : NOT_ON_CURVE;
}

static void encode_all(uint8_t *const *encoded, const jacobian_point *points, size_t count) {
  u256 inverses[MOST_PRODUCTS];
  for (size_t i = 0; i < count; i++) {
    inverses[i] = points[i].z;
  }
  invert_all(inverses, count);
  for (size_t i = 0; i < count; i++) {
    affine p =
        scaled(fe_from_u256(points[i].x), fe_from_u256(points[i].y), fe_from_u256(inverses[i]));
    encoded[i][0] = 4;
    u256_to_big_endian(encoded[i] + 1, to_plain(p.x));
    u256_to_big_endian(encoded[i] + 1 + NUMBER_BYTES, to_plain(p.y));
  }
}

static jacobian_point multiply_one(const signed_digits *k, const affine_point *stored_base) {
  affine base = loaded(stored_base);
  word digits[DIGITS];
  for (int i = 0; i < DIGITS; i++) {
    digits[i] = (word)k->digit[i];
  }
  return finished(sum_by_windows(&base, digits, NULL));
}

INLINE affine fixed_multiple(const affine_point row[ENTRIES], word digit) {
  affine_point entry;
  scan(&entry, row, sizeof entry, INDEX_OF(digit));
  return with_sign(loaded(&entry), digit);
}

// From the lowest digit up, with no doublings. Only the last addition can fail, as in point.h.
static jacobian_point multiply_fixed_one(const signed_digits *k, const fixed_tables *tables) {
  affine term = fixed_multiple(tables->row[0], k->digit[0]);
  point sum = {term.x, term.y, fe_one()};
  point before;
  for (int i = 1; i < DIGITS; i++) {
    term = fixed_multiple(tables->row[i], k->digit[i]);
    if (i == DIGITS - 1) {
      before = sum;
    }
    add_affine(&sum, &term);
  }
  double_if_equal(&sum, before);
  return finished(sum);
}

// An invalid point gets no lane, so it cannot spoil the inversions that the lanes share.
NOINLINE void multiply_valid(const lane_code *lanes, size_t count, const uint8_t *scalars,
                             uint8_t *points, uint8_t *validities) {
  signed_digits digits[MOST_PRODUCTS];
  affine_point bases[MOST_PRODUCTS];
  jacobian_point products[MOST_PRODUCTS];
  uint8_t *encoded[MOST_PRODUCTS];
  size_t valid = 0;
  for (size_t i = 0; i < count; i++) {
    encoded[valid] = points + i * POINT_BYTES;
    validities[i] = (uint8_t)decode(&bases[valid], encoded[valid]);
    if (validities[i] == VALID) {
      recode(&digits[valid++], scalars + i * NUMBER_BYTES);
    }
  }
  size_t done = 0;
  // Lanes are the quicker way from two points up.
  while (lanes && valid - done > 1) {
    size_t taken = valid - done < LANES ? valid - done : LANES;
    lanes->multiply(products + done, digits + done, bases + done, taken, invert_all);
    done += taken;
  }
  for (; done < valid; done++) {
    products[done] = multiply_one(&digits[done], &bases[done]);
  }
  if (valid > 0) {
    encode_all(encoded, products, valid);
  }
}

static void multiply(const lane_code *lanes, size_t count, const uint8_t *scalars, uint8_t *points,
                     uint8_t *validities) {
  multiply_valid(lanes, count, scalars, points, validities);
  wipe_stack(lanes && count > 1 ? STACK_BYTES_OF_LANES : STACK_BYTES);
}

NOINLINE void sum_from_tables(const lane_code *lanes, size_t count, const uint8_t *scalars,
                              const fixed_tables *const *tables, uint8_t *results) {
  jacobian_point products[MOST_PRODUCTS];
  uint8_t *encoded[MOST_PRODUCTS];
  signed_digits digits[2];
  for (size_t i = 0; i < count; i += lanes ? 2 : 1) {
    recode(&digits[0], scalars + i * NUMBER_BYTES);
    if (lanes) {
      size_t second = i + 1 < count ? i + 1 : i; // an odd one out is done twice
      recode(&digits[1], scalars + second * NUMBER_BYTES);
      lanes->multiply_fixed_pair(products + i, digits,
                                 (const fixed_tables *[]){tables[i], tables[second]});
    } else {
      products[i] = multiply_fixed_one(&digits[0], tables[i]);
    }
  }
  for (size_t i = 0; i < count; i++) {
    encoded[i] = results + i * POINT_BYTES;
  }
  encode_all(encoded, products, count);
}

static void multiply_fixed(const lane_code *lanes, size_t count, const uint8_t *scalars,
                           const fixed_tables *const *tables, uint8_t *products) {
  sum_from_tables(lanes, count, scalars, tables, products);
  wipe_stack(lanes ? STACK_BYTES_OF_PAIRS : STACK_BYTES);
}

static validity fix(fixed_tables *tables, const uint8_t *encoded) {
  affine_point base;
  validity found = decode(&base, encoded);
  if (found == VALID) {
    point p = {fe_from_u256(base.x), fe_from_u256(base.y), fe_one()};
    for (int i = 0; i < DIGITS; i++) {
      affine row[ENTRIES];
      fill_table(row, &p, NULL);
      for (int entry = 0; entry < ENTRIES; entry++) {
        tables->row[i][entry] = stored(row[entry]);
      }
      double_times(&p, WIDTH);
    }
  }
  return found;
}

#ifdef MULX
const group_code OF_CURVE(mulx) = {multiply, multiply_fixed, fix};
#else
const group_code OF_CURVE(portable) = {multiply, multiply_fixed, fix};
#endif
