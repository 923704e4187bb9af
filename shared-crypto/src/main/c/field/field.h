// The field that point.h needs, one element at a time. -DMULX takes the assembly for x86-64.
#pragma once

#include "../group.h"

typedef int64_t word; // a digit, a mask or a limb

#if !defined(MULX)
#include "portable.h"
#elif defined(P256)
#include "mulx_p256.h"
#else
#include "mulx_ew256357.h"
#endif

// The widest vector that this copy of the code may assume. A wider one would live in memory.
#ifdef MULX
typedef int32_t chunk __attribute__((vector_size(32), may_alias));
#else
typedef int32_t chunk __attribute__((vector_size(16), may_alias));
#endif

typedef struct {
  _Alignas(chunk) fe x;
  fe y;
} affine;

typedef struct {
  fe x, y, z;
} point;

// Only lanes need a sum's carries passed on before it is multiplied.
INLINE fe fe_carry(fe a) { return a; }

// For the code that runs seldom, which should not fill the processor's cache.
NOINLINE fe times(fe a, fe b) { return fe_carry(fe_multiply(a, b)); }

// Reads every entry of a table, and keeps one by a mask.
INLINE void scan(void *wanted, const void *table, size_t entry_bytes, word index) {
  const size_t chunks = entry_bytes / sizeof(chunk);
  chunk kept[sizeof(affine) / sizeof(chunk)] = {{0}};
  chunk indices = (chunk){0} + (int32_t)opaque((uint64_t)index);
  UNROLL
  for (int32_t entry = 0; entry < ENTRIES; entry++) {
    chunk mask = indices == entry;
    UNROLL
    for (size_t i = 0; i < chunks; i++) {
      kept[i] |= ((const chunk *)table)[(size_t)entry * chunks + i] & mask;
    }
  }
  memcpy(wanted, kept, entry_bytes);
}

INLINE affine table_entry(const affine table[ENTRIES], word index) {
  affine r;
  scan(&r, table, sizeof r, index);
  return r;
}
