// Usage: direct LIBRARY seal|open|multiply BYTES
// Calls a library from C as `curvecall bench` does from Java, and prints the mean time in µs.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "curvecall.h"

#define FIND(name) __typeof__ (&curvecall_##name)(name) = dlsym(library, "curvecall_" #name)

enum { HEADER_BYTES = 12, ROOM = 2048, SCALAR_BYTES = 32, POINT_BYTES = 65, CALLS = 200000 };

static double now_us(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static double cipher_us(void *library, int seals, size_t length) {
  static uint8_t zeros[ROOM];
  static uint8_t sealed[ROOM];
  static uint8_t out[ROOM];
  FIND(cipher_new);
  FIND(seal);
  FIND(open);
  void *cipher = cipher_new(zeros);
  size_t sealed_length = (size_t)seal(cipher, zeros, zeros, HEADER_BYTES, zeros, length, sealed);
  double start_us = now_us();
  for (int i = 0; i < CALLS; i++) {
    if ((seals ? seal(cipher, zeros, zeros, HEADER_BYTES, zeros, length, out)
               : open(cipher, zeros, zeros, HEADER_BYTES, sealed, sealed_length, out)) < 0) {
      abort();
    }
  }
  return (now_us() - start_us) / CALLS;
}

static double engine_us(void *library) {
  uint8_t scalar[SCALAR_BYTES];
  uint8_t point[POINT_BYTES];
  uint8_t product[POINT_BYTES];
  FIND(engine_new);
  FIND(multiply);
  void *engine = engine_new("P-256");
  memset(scalar, 0x5a, sizeof scalar);
  multiply(engine, scalar, sizeof scalar, NULL, sizeof point, point);
  double start_us = 0;
  for (int i = -CALLS / 100; i < CALLS; i++) {
    start_us = i == 0 ? now_us() : start_us;
    if (multiply(engine, scalar, sizeof scalar, point, sizeof point, product)) {
      abort();
    }
  }
  return (now_us() - start_us) / CALLS;
}

int main(int count, char **words) {
  void *library = count == 4 ? dlopen(words[1], RTLD_NOW) : NULL;
  if (!library) {
    return EXIT_FAILURE;
  }
  size_t length = strtoul(words[3], NULL, 10);
  printf("%f\n", strcmp(words[2], "multiply") == 0
                     ? engine_us(library)
                     : cipher_us(library, strcmp(words[2], "seal") == 0, length));
  return EXIT_SUCCESS;
}
