// Watches the calls into a user's library. After a crash, a hang or a write past its room, nothing
// in the process can be trusted, so it ends at once, with one line and no core or crash report.
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

enum {
  MOST_INPUT = 1 << 18, // all of one call's inputs together
  MOST_OUTPUT = 1 << 17,
};

// One step of a library, and the seconds that it may take.
typedef struct {
  const char *where;
  unsigned limit_s;
  const char *too_slow;
  const char *too_long;
} step;

// What a thread needs to call a library. It passes to another thread when its own has ended.
typedef struct workspace {
  uint8_t *input;
  uint8_t *output_end;
  uint8_t *signal_stack;
  _Atomic(const char *) library;
  _Atomic(const step *) step;
  atomic_long packet_bytes; // that the step was given, or -1
  atomic_ulong crossings;   // odd while the thread is in the library
  atomic_bool taken;
  unsigned long crossings_seen; // these two are the watchdog's
  unsigned seconds_still;
  struct workspace *next;
} workspace;

// Comes before a library is loaded. Its name must last as long as the process.
void guard_against(const char *library);

workspace *own_workspace(void);

void enter(workspace *space, const char *library, const step *what, long packet_bytes);
void leave(workspace *space);

// Room for so many bytes. `check_room` fails if the last step wrote past them.
uint8_t *room_for(const workspace *space, size_t bytes);
void check_room(const workspace *space, const uint8_t *room, size_t bytes);

_Noreturn void fail_in_step(const workspace *space, const char *cause);
_Noreturn void fail(const char *library, const char *cause, const char *where);
