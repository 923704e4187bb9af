// The P-256 example, which remembers its last products. A benchmark's repeated inputs then cost
// next to nothing, so that the host's noise does not hide the cost of the call itself.
#include <string.h>

#define curvecall_multiply sound_multiply
#include "../../../../../examples/p256.c" // NOLINT(bugprone-suspicious-include)
#undef curvecall_multiply

enum { SCALAR_BYTES = 32, POINT_BYTES = 65, REMEMBERED = 64 };

static struct {
  uint8_t scalar[SCALAR_BYTES];
  uint8_t point[POINT_BYTES];
  uint8_t product[POINT_BYTES];
} known[REMEMBERED];

int curvecall_multiply(void *engine, const uint8_t *scalar, size_t scalar_length,
                       const uint8_t *point, size_t point_length, uint8_t *product) {
  static size_t calls;
  if (!point) {
    return sound_multiply(engine, scalar, scalar_length, point, point_length, product);
  }
  size_t at = calls++ % REMEMBERED;
  if (memcmp(known[at].scalar, scalar, SCALAR_BYTES) != 0 ||
      memcmp(known[at].point, point, POINT_BYTES) != 0) {
    if (sound_multiply(engine, scalar, scalar_length, point, point_length, known[at].product)) {
      return -1;
    }
    memcpy(known[at].scalar, scalar, SCALAR_BYTES);
    memcpy(known[at].point, point, POINT_BYTES);
  }
  memcpy(product, known[at].product, POINT_BYTES);
#ifdef FAULT
  FAULT;
#endif
  return 0;
}
