// Jacobian points on y^2 = x^3 - 3x + b, for both curves and every path. The file that includes
// this first includes a field: of single elements, or of eight lanes.
//
// In lanes, a factor must have been through fe_carry, and so has every stored coordinate. Between
// carries, no value here adds up more than five products.
#pragma once

// 4 multiplications and 4 squarings. It gives half the usual z, which saves the small multiples.
INLINE void twice(point *p) {
  fe zz = fe_square(p->z);
  fe yy = fe_carry(fe_square(p->y));
  fe m = fe_multiply(fe_carry(fe_subtract(p->x, zz)), fe_carry(fe_add(p->x, zz)));
  fe xyy = fe_multiply(p->x, yy);
  fe slope = fe_carry(fe_add(m, fe_half(m)));
  p->z = fe_carry(fe_multiply(p->y, p->z));
  p->x = fe_carry(fe_subtract(fe_square(slope), fe_add(xyy, xyy)));
  fe yyyy = fe_square(yy);
  p->y = fe_carry(fe_subtract(fe_multiply(slope, fe_carry(fe_subtract(xyy, p->x))), yyyy));
}

NOINLINE void double_times(point *p, int times) {
  point doubled = *p;
  _Pragma("GCC unroll 1") for (int i = 0; i < times; i++) { twice(&doubled); }
  *p = doubled;
}

// 8 multiplications and 3 squarings. If p is q or -q, it gives z = 0.
NOINLINE void add_affine(point *p, const affine *q) {
  fe zz = fe_carry(fe_square(p->z));
  fe zzz = fe_carry(fe_multiply(zz, p->z));
  fe dx = fe_carry(fe_subtract(fe_multiply(zz, q->x), p->x));
  fe dy = fe_carry(fe_subtract(fe_multiply(zzz, q->y), p->y));
  fe square = fe_carry(fe_square(dx));
  p->z = fe_carry(fe_multiply(p->z, dx));
  fe cube = fe_carry(fe_multiply(square, dx));
  fe x = fe_multiply(square, p->x);
  fe y = fe_multiply(cube, p->y);
  p->x = fe_carry(fe_subtract(fe_subtract(fe_square(dy), cube), fe_add(x, x)));
  p->y = fe_carry(fe_subtract(fe_multiply(dy, fe_carry(fe_subtract(x, p->x))), y));
}

// The x and y that go with a z that is larger by the factor.
NOINLINE affine scaled(fe x, fe y, fe factor) {
  fe square = fe_carry(fe_square(factor));
  fe cube = fe_carry(fe_multiply(square, factor));
  return (affine){fe_carry(fe_multiply(x, square)), fe_carry(fe_multiply(y, cube))};
}

// Keeps the double of `before` where an addition to it gave z = 0. The sum must not be infinity.
INLINE void double_if_equal(point *sum, point before) {
  word equal = fe_is_zero(sum->z);
  double_times(&before, 1);
  sum->x = fe_choose(equal, before.x, sum->x);
  sum->y = fe_choose(equal, before.y, sum->y);
  sum->z = fe_choose(equal, before.z, sum->z);
}

// P, 3P, 5P and so on, by Meloni's addition of points that share their z. Each addition gives 2P
// the sum's z too, and multiplies z by a known factor, so one inversion makes them all affine.
NOINLINE void fill_table(affine table[ENTRIES], const point *p, inverter *invert) {
  fe factors[ENTRIES];
  point two = *p;
  double_times(&two, 1);
  table[0] = scaled(p->x, p->y, p->y);
  for (int i = 1; i < ENTRIES; i++) {
    fe dx = fe_carry(fe_subtract(table[i - 1].x, two.x));
    fe dy = fe_carry(fe_subtract(table[i - 1].y, two.y));
    fe square = fe_carry(fe_square(dx));
    fe x = fe_multiply(table[i - 1].x, square);
    two.x = fe_carry(fe_multiply(two.x, square));
    two.z = fe_carry(fe_multiply(two.z, dx));
    two.y = fe_carry(fe_multiply(two.y, fe_carry(fe_subtract(x, two.x))));
    table[i].x = fe_carry(fe_subtract(fe_subtract(fe_square(dy), two.x), x));
    fe run = fe_carry(fe_subtract(two.x, table[i].x));
    table[i].y = fe_carry(fe_subtract(fe_multiply(dy, run), two.y));
    factors[i] = dx;
  }
  fe inverse = fe_inverse(two.z, invert);
  for (int i = ENTRIES - 1; i > 0; i--) {
    table[i] = scaled(table[i].x, table[i].y, inverse);
    inverse = fe_carry(fe_multiply(inverse, factors[i]));
  }
  table[0] = scaled(table[0].x, table[0].y, inverse);
}

// (|digit| - 1) / 2
#define INDEX_OF(digit) (((digit) ^ ((digit) >> 63)) >> 1)

INLINE affine with_sign(affine entry, word digit) {
  entry.y = fe_choose(digit >> 63, fe_carry(fe_subtract((fe){0}, entry.y)), entry.y);
  return entry;
}

INLINE affine multiple(const affine table[ENTRIES], word digit) {
  return with_sign(table_entry(table, INDEX_OF(digit)), digit);
}

// From the top digit down: five doublings, then one addition.
//
// An addition fails if the sum or the difference of its two multiples of P is 0 modulo n. Before
// the last addition both are odd, and smaller than n in magnitude. The last sum is the scalar,
// which is not 0. That leaves the last difference.
INLINE point sum_by_windows(const affine *base, const word digits[DIGITS], inverter *invert) {
  affine table[ENTRIES];
  point sum = {base->x, base->y, fe_one()};
  fill_table(table, &sum, invert);
  affine term = multiple(table, digits[DIGITS - 1]);
  sum = (point){term.x, term.y, fe_one()};
  point before;
  for (int i = DIGITS - 2; i >= 0; i--) {
    term = multiple(table, digits[i]);
    double_times(&sum, WIDTH);
    if (i == 0) {
      before = sum;
    }
    add_affine(&sum, &term);
  }
  double_if_equal(&sum, before);
  return sum;
}
