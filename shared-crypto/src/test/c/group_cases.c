// Multiplies for shared-crypto/tests, which holds the right answers.
//
// Usage: group_cases [CURVE PATH once|fixed [stack]]
// With no arguments, it lists the paths that this CPU can run. Otherwise it reads batches: a byte
// for the count, the scalars, then the points. For each it writes the validities, then the
// products. With `stack`, it writes instead what the batch has left on its stack.
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

#include "group.h"

#if __has_include(<valgrind/memcheck.h>)
#include <valgrind/memcheck.h>
#else
#define VALGRIND_MAKE_MEM_UNDEFINED(memory, bytes)
#define VALGRIND_MAKE_MEM_DEFINED(memory, bytes)
#endif

extern const group_code ew256357_portable, p256_portable, ew256357_mulx, p256_mulx;
extern const lane_code ew256357_twin_lanes, p256_twin_lanes;

static const char *const PATH_NAMES[PATHS] = {"ifma", "mulx", "portable"};

static path_code code;
static bool fixed;
static size_t count;
static uint8_t scalars[MOST_PRODUCTS * NUMBER_BYTES];
static uint8_t points[MOST_PRODUCTS * POINT_BYTES];
static uint8_t validities[MOST_PRODUCTS];
static fixed_tables tables[MOST_PRODUCTS];
static const fixed_tables *table_of[MOST_PRODUCTS];
static uint8_t stack[1 << 18];

static path_code code_named(bool p256, const char *path) {
  if (strcmp(path, "twin") == 0) {
    return p256 ? (path_code){&p256_portable, &p256_twin_lanes}
                : (path_code){&ew256357_portable, &ew256357_twin_lanes};
  }
#ifdef __x86_64__
  // Valgrind runs adx, but says that the CPU lacks it.
  if (strcmp(path, "mulx") == 0) {
    return (path_code){p256 ? &p256_mulx : &ew256357_mulx, NULL};
  }
#endif
  return code_of_path(p256 ? CURVE_P256 : CURVE_EW256357,
                      strcmp(path, "ifma") == 0 ? PATH_IFMA : PATH_PORTABLE);
}

static bool read_batch(void) {
  int first = getchar();
  if (first < 1 || first > MOST_PRODUCTS) {
    return false;
  }
  count = (size_t)first;
  return fread(scalars, NUMBER_BYTES, count, stdin) == count &&
         fread(points, POINT_BYTES, count, stdin) == count;
}

static void write_bytes(const uint8_t *bytes, size_t length) {
  if (fwrite(bytes, 1, length, stdout) != length) {
    abort();
  }
}

static void multiply(void) {
  if (fixed) {
    code.group->multiply_fixed(code.lanes, count, scalars, table_of, points);
  } else {
    code.group->multiply(code.lanes, count, scalars, points, validities);
  }
}

// The context is made only once, so that every batch starts with the same registers.
static void multiply_on_own_stack(void) {
  static ucontext_t caller;
  static ucontext_t callee;
  if (!callee.uc_link) {
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    callee.uc_link = &caller;
  }
  memset(stack, 0xff, sizeof stack);
  makecontext(&callee, multiply, 0);
  swapcontext(&caller, &callee);
}

int main(int argc, char **argv) {
  if (argc < 4) {
    for (int path = 0; path < PATHS; path++) {
      if (code_of_path(CURVE_EW256357, path).group) {
        puts(PATH_NAMES[path]);
      }
    }
    return 0;
  }
  code = code_named(strcmp(argv[1], "P-256") == 0, argv[2]);
  fixed = strcmp(argv[3], "fixed") == 0;
  while (read_batch()) {
    for (size_t i = 0; fixed && i < count; i++) {
      validities[i] = (uint8_t)code.group->fix(&tables[i], points + i * POINT_BYTES);
      table_of[i] = &tables[i];
    }
    if (argc > 4) {
      multiply_on_own_stack();
      write_bytes(stack, sizeof stack);
      continue;
    }
    // Valgrind then reports any branch or address that depends on a scalar.
    VALGRIND_MAKE_MEM_UNDEFINED(scalars, sizeof scalars);
    multiply();
    VALGRIND_MAKE_MEM_DEFINED(points, sizeof points);
    write_bytes(validities, count);
    write_bytes(points, count * POINT_BYTES);
  }
  return 0;
}
