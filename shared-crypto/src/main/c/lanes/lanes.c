// Scalar multiplication in eight lanes. It is compiled once for each curve.
#include "field.h"

#include "../point.h"

enum { LANES_OF_A_PRODUCT = LANES / 2, DIGITS_OF_A_LANE = DIGITS / LANES_OF_A_PRODUCT };

// Writes the points of lanes 0, step, 2 step and so on.
static void scatter(jacobian_point *out, size_t count, size_t step, const point *p) {
  u256 x[LANES];
  u256 y[LANES];
  u256 z[LANES];
  fe_scatter(x, p->x);
  fe_scatter(y, p->y);
  fe_scatter(z, p->z);
  for (size_t i = 0; i < count; i++) {
    out[i] = (jacobian_point){x[i * step], y[i * step], z[i * step]};
  }
}

// A spare lane repeats the first.
static void multiply(jacobian_point *products, const signed_digits *scalars,
                     const affine_point *points, size_t count, inverter *invert) {
  word digits[DIGITS] = {{0}};
  u256 x[LANES];
  u256 y[LANES];
  for (size_t lane = 0; lane < LANES; lane++) {
    size_t own = lane < count ? lane : 0;
    x[lane] = points[own].x;
    y[lane] = points[own].y;
    for (int i = 0; i < DIGITS; i++) {
      digits[i][lane] = (int64_t)scalars[own].digit[i];
    }
  }
  affine base = {fe_gather(x), fe_gather(y)};
  point sum = sum_by_windows(&base, digits, invert);
  scatter(products, count, 1, &sum);
}

// Each lane has a table of its own. One vector holds a whole entry, and all entries are read.
static affine fixed_multiples(const signed_digits *scalars, const fixed_tables *const *tables,
                              int step) {
  word entries[LANES];
  word digits = {0};
  UNROLL
  for (int lane = 0; lane < LANES; lane++) {
    int product = lane / LANES_OF_A_PRODUCT;
    int row = lane % LANES_OF_A_PRODUCT * DIGITS_OF_A_LANE + step;
    int64_t digit = (int64_t)scalars[product].digit[row];
    word index = in_every_lane(INDEX_OF(digit));
    word kept = {0};
    UNROLL
    for (int entry = 0; entry < ENTRIES; entry++) {
      kept |= *(const word *)&tables[product]->row[row][entry] & equal_mask(index, entry);
    }
    entries[lane] = kept;
    digits[lane] = digit;
  }
  transpose(entries);
  affine chosen = {fe_from_words(entries, SCALE_BITS), fe_from_words(entries + WORDS, SCALE_BITS)};
  return with_sign(chosen, digits);
}

// Adds to each lane's point that of the lane whose number differs in one bit.
static void add_neighbour(point *p, int bit) {
  point q = *p;
  EACH_LIMB (i) {
    q.x.limb[i] = swap_lanes(q.x.limb[i], bit);
    q.y.limb[i] = swap_lanes(q.y.limb[i], bit);
    q.z.limb[i] = swap_lanes(q.z.limb[i], bit);
  }
  // Scaled by q's z, p meets q as if that were affine.
  affine own = scaled(p->x, p->y, q.z);
  *p = (point){own.x, own.y, p->z};
  add_affine(p, &(affine){q.x, q.y});
  p->z = fe_carry(fe_multiply(p->z, q.z));
}

// Each lane sums 13 digits, and then the four sums are added in pairs. Until the last addition, the
// two multiples of the lowest digit's point are one odd and one even, and below 2^131 in magnitude.
// So they are neither equal nor opposite.
static void multiply_fixed_pair(jacobian_point *products, const signed_digits *scalars,
                                const fixed_tables *const *tables) {
  affine term = fixed_multiples(scalars, tables, 0);
  point sum = {term.x, term.y, fe_one()};
  for (int step = 1; step < DIGITS_OF_A_LANE; step++) {
    term = fixed_multiples(scalars, tables, step);
    add_affine(&sum, &term);
  }
  add_neighbour(&sum, 1);
  point before = sum;
  add_neighbour(&sum, 2);
  double_if_equal(&sum, before);
  scatter(products, 2, LANES_OF_A_PRODUCT, &sum);
}

#ifdef __AVX512IFMA__
const lane_code OF_CURVE(lanes) = {multiply, multiply_fixed_pair};
#else
const lane_code OF_CURVE(twin_lanes) = {multiply, multiply_fixed_pair};
#endif
