// ECIES's Diffie-Hellman, for the browser's group.js. A module has one field, given by -DFORM and
// -DWORDS, and an instance has one curve. Arguments and results lie in the buffers below.
#include "group.h"

#define EXPORT(name) __attribute__((export_name(#name))) name

enum {
  UNCOMPRESSED = 4,
  MOST_TABLE_WORDS = MOST_DIGITS * ENTRIES * 3 * (MOST_WORDS + 1),
  COUNTER_BYTES = 4,
};

extern const field_code JOINED(FORM, WORDS, portable);

static curve described;
static const curve *const c = &described;
static _Alignas(64) uint64_t tables[2][MOST_TABLE_WORDS]; // of the base point, and the recipient's
static uint8_t scalar[MOST_BYTES];
// The KDF's input: U as it is on the wire, the secret, and room for the counter.
static uint8_t agreed[1 + 3 * MOST_BYTES + COUNTER_BYTES];

void *EXPORT(curve_at)(void) { return &described; }

void *EXPORT(scalar_at)(void) { return scalar; }

void *EXPORT(agreed_at)(void) { return agreed; }

size_t EXPORT(scalar_length)(void) { return scalar_bytes(c); }

size_t EXPORT(secret_length)(void) { return point_bytes(c) / 2; }

size_t EXPORT(point_length)(void) {
  return c->model == MONTGOMERY ? secret_length() : 1 + point_bytes(c);
}

// Completes a description of so many bytes. False if it needs another field.
bool EXPORT(bind)(size_t bytes) {
  static const char FORM_NAME[NAME_BYTES] = QUOTED(FORM);
  bool fits = bytes == offsetof(curve, field) && c->words == WORDS;
  for (size_t i = 0; i < NAME_BYTES; i++) {
    fits = fits && c->form[i] == FORM_NAME[i];
  }
  described.field = &JOINED(FORM, WORDS, portable);
  bind_points(&described);
  return fits;
}

// Makes tables 0 or 1, of the x and y that are at the start of `agreed`. False if they are invalid.
bool EXPORT(fix)(size_t which) { return fill_tables(c, tables[which], agreed) == VALID; }

// Cuts random bytes to the order's length, and says whether they are then from 1 to n - 1.
uint32_t EXPORT(trim_scalar)(void) {
  const uint8_t *order = (const uint8_t *)c->order.w;
  size_t length = scalar_bytes(c);
  scalar[0] &= 0xff >> (8 * length - (size_t)c->order_bits);
  uint32_t borrow = 0;
  uint64_t any = 0;
  for (size_t i = 0; i < length; i++) {
    borrow = ((uint32_t)scalar[length - 1 - i] - order[i] - borrow) >> 31;
    any |= scalar[i];
  }
  return borrow & (uint32_t)~mask_if_zero(&any, 1);
}

// Between our big-endian x and the curve's own order, which RFC 7748 reverses.
static void copy_x(uint8_t *to, const uint8_t *from) {
  size_t length = secret_length();
  for (size_t i = 0; i < length; i++) {
    to[i] = from[c->model == MONTGOMERY ? length - 1 - i : i];
  }
}

// Gives U and the secret for the one-time key h k. That is as random as the scalar k, which it
// wipes.
void EXPORT(encapsulate)(void) {
  const uint64_t *both[] = {tables[0], tables[1]};
  uint8_t scalars[2 * MOST_BYTES];
  uint8_t products[4 * MOST_BYTES];
  memcpy(scalars, scalar, scalar_bytes(c));
  memcpy(scalars + scalar_bytes(c), scalar, scalar_bytes(c));
  multiply_fixed_points(c, 2, scalars, both, products);
  if (c->model == MONTGOMERY) {
    copy_x(agreed, products);
  } else {
    agreed[0] = UNCOMPRESSED;
    memcpy(agreed + 1, products, point_bytes(c));
  }
  copy_x(agreed + point_length(), products + point_bytes(c));
  wipe(scalar, sizeof scalar);
  wipe(scalars, sizeof scalars);
  wipe(products, sizeof products);
}

// Gives the secret of U and the scalar, as group.h takes that. Returns 0 if U is invalid.
uint32_t EXPORT(decapsulate)(void) {
  uint8_t point[2 * MOST_BYTES] = {0};
  if (c->model == MONTGOMERY) {
    copy_x(point, agreed);
    point[0] &= 0xff >> (8 * secret_length() - (size_t)c->field_bits); // RFC 7748 ignores the rest
  } else if (agreed[0] == UNCOMPRESSED) {
    memcpy(point, agreed + 1, point_bytes(c));
  } else {
    return 0;
  }
  uint8_t found;
  multiply_points(c, 1, scalar, point, &found);
  copy_x(agreed + point_length(), point);
  uint64_t any = c->model != MONTGOMERY; // the ladder gives 0 for a point of small order
  for (size_t i = 0; i < secret_length(); i++) {
    any |= point[i];
  }
  wipe(point, sizeof point);
  return (found == VALID) & (uint32_t)~mask_if_zero(&any, 1);
}
