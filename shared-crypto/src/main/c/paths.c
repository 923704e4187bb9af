// Finds out which paths this CPU can run. This file is compiled for the plainest CPU.
#include "group.h"

extern const group_code ew256357_portable, p256_portable;

#ifdef __x86_64__
#include <cpuid.h>

extern const group_code ew256357_mulx, p256_mulx;
extern const lane_code ew256357_lanes, p256_lanes;

enum { YMM_STATE = 0x06, ZMM_STATE = 0xe6 }; // bits of XCR0

// The CPU must have the instructions, and the system must save their registers.
static bool has(unsigned features, unsigned state) {
  unsigned a = 0;
  unsigned b = 0;
  unsigned c = 0;
  unsigned d = 0;
  if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE) ||
      !__get_cpuid_count(7, 0, &a, &b, &c, &d)) {
    return false;
  }
  __asm__ volatile("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
  return (b & features) == features && (a & state) == state;
}
#endif

path_code code_of_path(int curve, int path) {
  bool p256 = curve == CURVE_P256;
#ifdef __x86_64__
  const unsigned for_mulx = bit_BMI2 | bit_ADX | bit_AVX2;
  const group_code *mulx = p256 ? &p256_mulx : &ew256357_mulx;
  if (path == PATH_IFMA && has(for_mulx | bit_AVX512F | bit_AVX512IFMA, ZMM_STATE)) {
    return (path_code){mulx, p256 ? &p256_lanes : &ew256357_lanes};
  }
  if (path == PATH_MULX && has(for_mulx, YMM_STATE)) {
    return (path_code){mulx, NULL};
  }
#endif
  const group_code *portable = p256 ? &p256_portable : &ew256357_portable;
  return (path_code){path == PATH_PORTABLE ? portable : NULL, NULL};
}
