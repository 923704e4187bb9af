// The Ascon example, with one fault. FAULT is a statement, and WHERE says when it runs. With LATE,
// it waits for the tenth packet of a real stream, and so passes the check.
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define curvecall_version sound_version
#define curvecall_name sound_name
#define curvecall_seal sound_seal
#define curvecall_open sound_open
#include "../../../../../examples/ascon.c" // NOLINT(bugprone-suspicious-include)
#undef curvecall_version
#undef curvecall_name
#undef curvecall_seal
#undef curvecall_open

enum { NOWHERE, LOADING, SEALING, OPENING };

#ifndef WHERE
#define WHERE NOWHERE
#define FAULT (void)0
#endif
#ifndef LATE
#define LATE false
#endif
#ifndef VERSION
#define VERSION CURVECALL_VERSION
#endif
#ifndef NAME
#define NAME "faulty"
#endif

static int *volatile nowhere;

void *crash(void *unused) {
  *nowhere = 1;
  return unused;
}

void crash_in_a_thread(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, crash, NULL);
  pthread_join(thread, NULL);
}

int recurse(const volatile char *above) { // NOLINT(misc-no-recursion)
  volatile char frame[256] = {*above};
  return nowhere ? 0 : recurse(frame) + frame[1];
}

static long long now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}

void spend_us(int us) {
  for (long long end_ns = now_ns() + 1000LL * us; now_ns() < end_ns;) {
  }
}

// The headers of the check are random, and those of a stream have sequence numbers in a row.
static bool is_due(int place, const uint8_t *header) {
  static int last;
  static int in_a_row;
  if (place != WHERE || !LATE) {
    return place == WHERE;
  }
  int sequence = header[2] << 8 | header[3];
  in_a_row = sequence == last + 1 ? in_a_row + 1 : 0;
  last = sequence;
  return in_a_row >= 10;
}

__attribute__((constructor)) static void on_load(void) {
  __attribute__((unused)) uint8_t *out = NULL;
  __attribute__((unused)) ptrdiff_t written = 0;
  __attribute__((unused)) size_t length = 0;
  if (is_due(LOADING, NULL)) {
    FAULT;
  }
}

int curvecall_version(void) { return VERSION; }

const char *curvecall_name(void) { return NAME; }

ptrdiff_t curvecall_seal(void *cipher, const uint8_t *nonce, const uint8_t *header,
                         size_t header_length, const uint8_t *in, size_t length, uint8_t *out) {
#ifdef IGNORES_HEADER
  header_length = 0;
#endif
  ptrdiff_t written = sound_seal(cipher, nonce, header, header_length, in, length, out);
#ifdef IN_CLEAR
  memcpy(out, in, length);
#endif
  if (is_due(SEALING, header)) {
    FAULT;
  }
  return written;
}

ptrdiff_t curvecall_open(void *cipher, const uint8_t *nonce, const uint8_t *header,
                         size_t header_length, const uint8_t *in, size_t length, uint8_t *out) {
#ifdef IGNORES_HEADER
  header_length = 0;
#endif
  ptrdiff_t written = sound_open(cipher, nonce, header, header_length, in, length, out);
#ifdef IN_CLEAR
  written = length < TAG_BYTES ? -1 : (ptrdiff_t)(length - TAG_BYTES);
  memcpy(out, in, length);
#endif
  if (is_due(OPENING, header)) {
    FAULT;
  }
  return written;
}
