// P-256's field on x86-64. Every element is below p. The words of p are -1, 2^32 - 1, 0 and
// 2^64 - 2^32 + 1.
#pragma once

#include "mulx.h"

// For a + b below 2p. Takes p away, unless that borrows from a sum that did not carry.
INLINE u256 fe_add(u256 a, u256 b) {
  u256 less;
  uint64_t carry = 0;
  __asm__("add %[b0], %[a0]; adc %[b1], %[a1]; adc %[b2], %[a2]; adc %[b3], %[a3]; adc $0, %[carry]"
          : FOUR("+&r", a, a.w), [carry] "+&r"(carry)
          : FOUR("rm", b, b.w)
          : "cc");
  less = a;
  __asm__(
      "sub $-1, %[l0]; sbb %[p1], %[l1]; sbb $0, %[l2]; sbb %[p3], %[l3]; sbb $0, %[carry]\n"
      "cmovc %[a0], %[l0]; cmovc %[a1], %[l1]; cmovc %[a2], %[l2]; cmovc %[a3], %[l3]"
      : FOUR("+&r", l, less.w), [carry] "+&r"(carry)
      : FOUR("r", a, a.w), [p1] "m"(PRIME.w[1]), [p3] "m"(PRIME.w[3])
      : "cc");
  return less;
}

// After a borrow, adds p.
INLINE u256 fe_subtract(u256 a, u256 b) {
  uint64_t p0 = 0;
  uint64_t p1;
  uint64_t p3;
  __asm__(
      "sub %[b0], %[a0]; sbb %[b1], %[a1]; sbb %[b2], %[a2]; sbb %[b3], %[a3]; sbb %[p0], %[p0]\n"
      "mov %k[p0], %k[p1]; mov %[p1], %[p3]; neg %[p3]\n"
      "add %[p0], %[a0]; adc %[p1], %[a1]; adc $0, %[a2]; adc %[p3], %[a3]"
      : FOUR("+&r", a, a.w), [p0] "+&r"(p0), [p1] "=&r"(p1), [p3] "=&r"(p3)
      : FOUR("rm", b, b.w)
      : "cc");
  return a;
}

// (a + q p) / 2^64, where q is a's lowest word. That is a / 2^64 + q 2^32 + q p3 2^128, rounded
// down, and is at most (2^256 + 2^64 p) / 2^64, which is below 2^256.
INLINE u256 divide_by_word(u256 a) {
  uint64_t q = a.w[0];
  uint64_t up = q << 32;
  uint64_t down = q >> 32;
  uint64_t top;
  __asm__(
      "mulx %[p3], %[q], %[top]\n"
      "add %[up], %[a1]; adc %[down], %[a2]; adc %[q], %[a3]; adc $0, %[top]"
      : [a1] "+&r"(a.w[1]), [a2] "+&r"(a.w[2]), [a3] "+&r"(a.w[3]), [top] "=&r"(top), [q] "+&d"(q)
      : [up] "r"(up), [down] "r"(down), [p3] "m"(PRIME.w[3])
      : "cc");
  return (u256){{a.w[1], a.w[2], a.w[3], top}};
}

// The low half becomes at most p. For t below 2^256 p, the high half is below p.
INLINE u256 reduce(u512 t) {
  u256 low = {{t.w[0], t.w[1], t.w[2], t.w[3]}};
  low = divide_by_word(divide_by_word(divide_by_word(divide_by_word(low))));
  return fe_add(low, (u256){{t.w[4], t.w[5], t.w[6], t.w[7]}});
}

// a b / R. One of the two may be any 256-bit number.
INLINE u256 fe_multiply(u256 a, u256 b) { return reduce(wide_product(a, b)); }

INLINE u256 fe_square(u256 a) { return reduce(wide_square(a)); }
