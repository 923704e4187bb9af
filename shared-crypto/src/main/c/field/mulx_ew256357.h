// EW256357's field on x86-64. An element is any number below 2^256, and 2^256 counts as 357.
#pragma once

#include "mulx.h"

// Adds `extra`, which is below 2^17. If that carries, the rest is below 2^17 too, so the 357 for
// that carry fits in the lowest word.
#define ADD_EXTRA                                                      \
  "add %[extra], %[a0]; adc $0, %[a1]; adc $0, %[a2]; adc $0, %[a3]\n" \
  "sbb %[extra], %[extra]; and %[fold], %[extra]; add %[extra], %[a0]"

INLINE u256 fe_add(u256 a, u256 b) {
  uint64_t extra = 0;
  __asm__(
      "add %[b0], %[a0]; adc %[b1], %[a1]; adc %[b2], %[a2]; adc %[b3], %[a3]\n"
      "sbb %[extra], %[extra]; and %[fold], %[extra]\n" ADD_EXTRA
      : FOUR("+&r", a, a.w), [extra] "+&r"(extra)
      : FOUR("rm", b, b.w), [fold] "i"(FOLD)
      : "cc");
  return a;
}

// After a second borrow, the rest is within 357 of 2^256, so the lowest word can give up 357.
INLINE u256 fe_subtract(u256 a, u256 b) {
  uint64_t extra = 0;
  __asm__(
      "sub %[b0], %[a0]; sbb %[b1], %[a1]; sbb %[b2], %[a2]; sbb %[b3], %[a3]\n"
      "sbb %[extra], %[extra]; and %[fold], %[extra]\n"
      "sub %[extra], %[a0]; sbb $0, %[a1]; sbb $0, %[a2]; sbb $0, %[a3]\n"
      "sbb %[extra], %[extra]; and %[fold], %[extra]; sub %[extra], %[a0]"
      : FOUR("+&r", a, a.w), [extra] "+&r"(extra)
      : FOUR("rm", b, b.w), [fold] "i"(FOLD)
      : "cc");
  return a;
}

// The first fold leaves at most 357 in a fifth word, and 357^2 is below 2^17.
INLINE u256 reduce(u512 t) {
  u256 a = {{t.w[0], t.w[1], t.w[2], t.w[3]}};
  uint64_t extra = FOLD * add_row(a.w, (u256){{t.w[4], t.w[5], t.w[6], t.w[7]}}, FOLD);
  __asm__(ADD_EXTRA : FOUR("+&r", a, a.w), [extra] "+&r"(extra) : [fold] "i"(FOLD) : "cc");
  return a;
}

INLINE u256 fe_multiply(u256 a, u256 b) { return reduce(wide_product(a, b)); }

INLINE u256 fe_square(u256 a) { return reduce(wide_square(a)); }
