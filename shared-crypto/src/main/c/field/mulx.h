// What both fields share on x86-64, where an element is four 64-bit words.
//
// mulx leaves the flags alone, and adcx and adox each carry in a flag
// of their own, so the low and the high halves of a row's products are added side by side.
#pragma once

#include "../curve.h"

typedef u256 fe;

#define FOUR(constraint, name, words)                                 \
  [name##0] constraint((words)[0]), [name##1] constraint((words)[1]), \
      [name##2] constraint((words)[2]), [name##3] constraint((words)[3])

typedef struct {
  uint64_t w[2 * WORDS];
} u512;

// t += a b over four words, and returns the fifth. The sum is below 2^320.
INLINE uint64_t add_row(uint64_t t[WORDS], u256 a, uint64_t b) {
  uint64_t low;
  uint64_t high;
  __asm__("xor %k[low], %k[low]\n"
          "mulx %[a0], %[low], %[high]; adcx %[low], %[t0]; adox %[high], %[t1]\n"
          "mulx %[a1], %[low], %[high]; adcx %[low], %[t1]; adox %[high], %[t2]\n"
          "mulx %[a2], %[low], %[high]; adcx %[low], %[t2]; adox %[high], %[t3]\n"
          "mulx %[a3], %[low], %[high]; adcx %[low], %[t3]\n"
          "mov $0, %k[low]; adox %[low], %[high]; adcx %[low], %[high]"
          : FOUR("+&r", t, t), [low] "=&r"(low), [high] "=&r"(high)
          : FOUR("rm", a, a.w), "d"(b)
          : "cc");
  return high;
}

INLINE u512 wide_product(u256 a, u256 b) {
  u512 t;
  uint64_t low;
  __asm__("mulx %[a0], %[t0], %[t1]\n"
          "mulx %[a1], %[low], %[t2]; add %[low], %[t1]\n"
          "mulx %[a2], %[low], %[t3]; adc %[low], %[t2]\n"
          "mulx %[a3], %[low], %[t4]; adc %[low], %[t3]; adc $0, %[t4]"
          : FOUR("=&r", t, t.w), [t4] "=&r"(t.w[4]), [low] "=&r"(low)
          : FOUR("rm", a, a.w), "d"(b.w[0])
          : "cc");
  t.w[5] = add_row(t.w + 1, a, b.w[1]);
  t.w[6] = add_row(t.w + 2, a, b.w[2]);
  t.w[7] = add_row(t.w + 3, a, b.w[3]);
  return t;
}

// Adds up the six products of different words, then doubles that sum while adding the squares.
INLINE u512 wide_square(u256 a) {
  u512 t;
  uint64_t low;
  uint64_t factor = a.w[0];
  __asm__("mulx %[a1], %[t1], %[t2]\n"
          "mulx %[a2], %[low], %[t3]; add %[low], %[t2]\n"
          "mulx %[a3], %[low], %[u0]; adc %[low], %[t3]\n"
          "mov %[a3], %%rdx\n"
          "mulx %[a1], %[low], %[u1]; adc %[low], %[u0]\n"
          "mulx %[a2], %[low], %[u2]; adc %[low], %[u1]; adc $0, %[u2]\n"
          "mov %[a1], %%rdx; mulx %[a2], %[low], %%rdx\n"
          "add %[low], %[t3]; adc %%rdx, %[u0]; adc $0, %[u1]; adc $0, %[u2]\n"
          "xor %k[u3], %k[u3]\n"
          "mov %[a0], %%rdx; mulx %%rdx, %[t0], %%rdx; adcx %[t1], %[t1]; adox %%rdx, %[t1]\n"
          "mov %[a1], %%rdx; mulx %%rdx, %[low], %%rdx\n"
          "adcx %[t2], %[t2]; adox %[low], %[t2]; adcx %[t3], %[t3]; adox %%rdx, %[t3]\n"
          "mov %[a2], %%rdx; mulx %%rdx, %[low], %%rdx\n"
          "adcx %[u0], %[u0]; adox %[low], %[u0]; adcx %[u1], %[u1]; adox %%rdx, %[u1]\n"
          "mov %[a3], %%rdx; mulx %%rdx, %[low], %%rdx\n"
          "adcx %[u2], %[u2]; adox %[low], %[u2]; adcx %[u3], %[u3]; adox %%rdx, %[u3]"
          : FOUR("=&r", t, t.w), FOUR("=&r", u, t.w + WORDS), [low] "=&r"(low), "+&d"(factor)
          : FOUR("rm", a, a.w)
          : "cc");
  return t;
}

INLINE fe fe_from_u256(u256 a) { return a; }

INLINE fe fe_one(void) { return R_ITSELF; }

INLINE fe fe_choose(word mask, fe if_set, fe otherwise) {
  return u256_choose((uint64_t)mask, if_set, otherwise);
}

// An odd a gives (a - 1) / 2 + (p + 1) / 2. That is below 2^256, and below p if a is.
INLINE fe fe_half(fe a) {
  uint64_t odd = opaque(-(a.w[0] & 1));
  fe shifted;
  fe rest;
  UNROLL
  for (int i = 0; i < WORDS; i++) {
    shifted.w[i] = (uint64_t)(((uint128)(i + 1 < WORDS ? a.w[i + 1] : 0) << 64 | a.w[i]) >> 1);
    rest.w[i] = HALF_OF_PRIME_PLUS_ONE.w[i] & odd;
  }
  __asm__("add %[b0], %[a0]; adc %[b1], %[a1]; adc %[b2], %[a2]; adc %[b3], %[a3]"
          : FOUR("+&r", a, shifted.w)
          : FOUR("rme", b, rest.w)
          : "cc");
  return shifted;
}

// Below p. One subtraction is enough, as 2p is above 2^256.
INLINE u256 fe_to_u256(fe a) {
  fe less;
  uint64_t borrow = u256_subtract(&less, a, PRIME);
  return u256_choose(-borrow, a, less);
}

INLINE word fe_is_zero(fe a) {
  a = fe_to_u256(a);
  uint64_t any = a.w[0] | a.w[1] | a.w[2] | a.w[3];
  return ~((word)(any | -any) >> 63);
}
