// What clang calls for 128-bit numbers. Its own library for WebAssembly is seldom installed.
#include "field/element.h"

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): clang chose the names
uint128 __multi3(uint128 a, uint128 b) {
  uint64_t low;
  uint64_t high = multiply_word(&low, (uint64_t)a, (uint64_t)b);
  high += (uint64_t)a * (uint64_t)(b >> 64) + (uint64_t)(a >> 64) * (uint64_t)b;
  return (uint128)high << 64 | low;
}

// The count is public.
uint128 __ashlti3(uint128 a, int count) {
  uint64_t low = (uint64_t)a << (count % 64);
  if (count >= 64) {
    return (uint128)low << 64;
  }
  uint64_t high = (uint64_t)(a >> 64) << count | (uint64_t)a >> 1 >> (63 - count);
  return (uint128)high << 64 | low;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
