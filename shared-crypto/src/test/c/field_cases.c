// Runs one copy of the field for shared-crypto/tests, which holds the right answers.
//
// Usage: field_cases OPERATION
// It reads pairs of elements as they lie in memory, and writes one element for each pair.
#include <stdio.h>

#ifdef IN_LANES
#include "lanes/field.h"
#else
#include "field/invert.h"
#endif

static fe apply(const char *operation, fe a, fe b) {
#define OPERATION(name, result)       \
  if (strcmp(operation, name) == 0) { \
    return result;                    \
  }
  OPERATION("multiply", fe_multiply(a, b))
  OPERATION("square", fe_square(a))
  OPERATION("add", fe_add(a, b))
  OPERATION("subtract", fe_subtract(a, b))
  OPERATION("half", fe_half(a))
  OPERATION("b-if-zero", fe_choose(fe_is_zero(a), b, a))
#ifdef IN_LANES
  OPERATION("carry", fe_carry(a))
#else
  OPERATION("invert", fe_invert(a))
#endif
  return a;
}

int main(int argc, char **argv) {
  fe pair[2];
  while (argc > 1 && fread(pair, sizeof pair, 1, stdin) == 1) {
    fe result = apply(argv[1], pair[0], pair[1]);
    if (fwrite(&result, sizeof result, 1, stdout) != 1) {
      return 1;
    }
  }
  return 0;
}
