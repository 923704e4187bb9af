// P-256 through OpenSSL's libcrypto, as an engine for curvecall. Build it and run it with:
//
//   ./curvecall plugin header >curvecall.h
//   cc -O2 -shared -fPIC -I. examples/p256.c -lcrypto -o libp256.so
//   ./curvecall run --curve P-256 --engine native,./libp256.so
#include <openssl/ec.h>
#include <openssl/err.h>
#include <stdlib.h>

#include "curvecall.h"

// All that a multiplication needs is made once.
typedef struct {
  EC_GROUP *group;
  EC_POINT *point;
  EC_POINT *product;
  BIGNUM *scalar;
  BN_CTX *scratch;
} state;

int curvecall_version(void) { return CURVECALL_VERSION; }

const char *curvecall_name(void) { return "libcrypto"; }

const char *curvecall_curves(void) { return "P-256"; }

void *curvecall_engine_new(const char *curve) {
  state *own = calloc(1, sizeof *own);
  if (!own) {
    return NULL;
  }
  own->group = EC_GROUP_new_by_curve_name(EC_curve_nist2nid(curve));
  own->point = EC_POINT_new(own->group);
  own->product = EC_POINT_new(own->group);
  own->scalar = BN_new();
  own->scratch = BN_CTX_new();
  if (!own->point || !own->product || !own->scalar || !own->scratch) {
    curvecall_engine_free(own);
    return NULL;
  }
  BN_set_flags(own->scalar, BN_FLG_CONSTTIME);
  return own;
}

void curvecall_engine_free(void *engine) {
  state *own = engine;
  BN_CTX_free(own->scratch);
  BN_clear_free(own->scalar);
  EC_POINT_clear_free(own->product);
  EC_POINT_free(own->point);
  EC_GROUP_free(own->group);
  free(own);
}

static int multiply(state *own, const uint8_t *point, size_t length) {
  if (!point) {
    return EC_POINT_mul(own->group, own->product, own->scalar, NULL, NULL, own->scratch);
  }
  // Reading a point checks that it is on the curve.
  return EC_POINT_oct2point(own->group, own->point, point, length, own->scratch) &&
         EC_POINT_mul(own->group, own->product, NULL, own->point, own->scalar, own->scratch);
}

int curvecall_multiply(void *engine, const uint8_t *scalar, size_t scalar_length,
                       const uint8_t *point, size_t point_length, uint8_t *product) {
  state *own = engine;
  if (BN_bin2bn(scalar, (int)scalar_length, own->scalar) && multiply(own, point, point_length) &&
      EC_POINT_point2oct(own->group, own->product, POINT_CONVERSION_UNCOMPRESSED, product,
                         point_length, own->scratch) == point_length) {
    return 0;
  }
  ERR_clear_error();
  return -1;
}
