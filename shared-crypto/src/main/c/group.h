// What each compiled copy of the arithmetic offers, and the paths that combine those copies.
#pragma once

#include <stdbool.h>

#include "words.h"

enum {
  WIDTH = 5, // of a digit, in bits
  DIGITS = 52,
  ENTRIES = 16, // of a table: the odd multiples below 2^WIDTH
  LANES = 8,
  MOST_PRODUCTS = 16, // in one call
  POINT_BYTES = 1 + 2 * NUMBER_BYTES,
};

typedef enum { VALID, COORDINATE_TOO_LARGE, NOT_ON_CURVE } validity;

// Coordinates are in the form of curve.h, and below 2^256.
typedef struct {
  _Alignas(64) u256 x;
  u256 y;
} affine_point;

typedef struct {
  u256 x, y, z;
} jacobian_point;

// Odd, from -31 to 31, with the lowest first.
typedef struct {
  int8_t digit[DIGITS];
} signed_digits;

// Row i has the odd multiples of 2^(WIDTH i) P.
typedef struct {
  affine_point row[DIGITS][ENTRIES];
} fixed_tables;

// Inverts up to MOST_PRODUCTS elements in place. None may be zero.
typedef void inverter(u256 *elements, size_t count);

// Eight operations at once. Results are below p.
typedef struct {
  // `count` is at most LANES.
  void (*multiply)(jacobian_point *products, const signed_digits *scalars,
                   const affine_point *points, size_t count, inverter *invert);
  // Two products, each spread over four lanes.
  void (*multiply_fixed_pair)(jacobian_point *products, const signed_digits *scalars,
                              const fixed_tables *const *tables);
} lane_code;

// Scalars are big-endian, from 1 to n - 1. Points are 04, x, y, and the caller checks the 04.
// `count` is from 1 to MOST_PRODUCTS, and `lanes` may be NULL.
typedef struct {
  // Replaces each valid point by its product.
  void (*multiply)(const lane_code *lanes, size_t count, const uint8_t *scalars, uint8_t *points,
                   uint8_t *validities);
  void (*multiply_fixed)(const lane_code *lanes, size_t count, const uint8_t *scalars,
                         const fixed_tables *const *tables, uint8_t *products);
  validity (*fix)(fixed_tables *tables, const uint8_t *point);
} group_code;

enum { CURVE_EW256357, CURVE_P256, CURVES };
enum { PATH_IFMA, PATH_MULX, PATH_PORTABLE, PATHS };

typedef struct {
  const group_code *group;
  const lane_code *lanes;
} path_code;

// The group is NULL if this build or this CPU lacks the path.
path_code code_of_path(int curve, int path);
