// Runs the module as wasm2c has translated it, and tells Valgrind that the scalar is unknown. The
// input is the description, the two fixed points and the private key. It writes both ends' secrets.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <valgrind/memcheck.h>

#include "engine.h"

#define CALL(name, ...) Z_engineZ_##name(&engine, ##__VA_ARGS__)

static Z_engine_instance_t engine;

static void read_into(uint8_t *to, size_t bytes) {
  if (fread(to, 1, bytes, stdin) != bytes) {
    abort();
  }
}

static void write_out(uint8_t *from, size_t bytes) {
  VALGRIND_MAKE_MEM_DEFINED(from, bytes);
  fwrite(from, 1, bytes, stdout);
}

int main(int count, char **arguments) {
  size_t description_bytes = strtoul(arguments[1], NULL, 10);
  wasm_rt_init();
  Z_engine_init_module();
  Z_engine_instantiate(&engine);
  uint8_t *memory = CALL(memory)->data;
  uint8_t *scalar = memory + CALL(scalar_at);
  uint8_t *agreed = memory + CALL(agreed_at);
  read_into(memory + CALL(curve_at), description_bytes);
  CALL(bind, description_bytes);
  for (int which = 0; which < 2; which++) {
    read_into(agreed, 2 * CALL(secret_length));
    CALL(fix, which);
  }

  memset(scalar, 1, CALL(scalar_length));
  VALGRIND_MAKE_MEM_UNDEFINED(scalar, CALL(scalar_length));
  CALL(trim_scalar);
  CALL(encapsulate);
  write_out(agreed + CALL(point_length), CALL(secret_length));

  // U is public, and steers branches. A further argument leaves it unknown, to show that they show.
  if (count == 2) {
    VALGRIND_MAKE_MEM_DEFINED(agreed, CALL(point_length));
  }
  memset(agreed + CALL(point_length), 0, CALL(secret_length));
  read_into(scalar, CALL(scalar_length));
  VALGRIND_MAKE_MEM_UNDEFINED(scalar, CALL(scalar_length));
  CALL(decapsulate);
  write_out(agreed + CALL(point_length), CALL(secret_length));
}
