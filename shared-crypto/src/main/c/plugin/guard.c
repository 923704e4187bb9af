#include "guard.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
  FAULT_STATUS = 70, // the runner knows it as PLUGIN_FAULT
  SIGNAL_STACK_BYTES = 1 << 18,
  FENCE_BYTES = 1 << 20, // which can only be read, and follow the output
  CANARY_BYTES = 64,
  CANARY = 0xa5,
};

#ifdef __APPLE__
#define JAVAS_HANDLER "JVM_handle_bsd_signal"
#else
#define JAVAS_HANDLER "JVM_handle_linux_signal"
#endif

static const struct {
  int number;
  const char *cause;
} CRASHES[] = {
    {SIGSEGV, "crashed with SIGSEGV"},
    {SIGBUS, "crashed with SIGBUS"},
    {SIGFPE, "crashed with SIGFPE"},
    {SIGTRAP, "crashed with SIGTRAP"},
    {SIGABRT, "aborted"},
    {SIGILL, "crashed with SIGILL, perhaps on an instruction that this CPU lacks,"},
};
enum { CRASH_COUNT = sizeof CRASHES / sizeof *CRASHES };

static pthread_key_t workspace_key;
static _Atomic(workspace *) workspaces; // only ever grows, so the watchdog needs no lock
static _Atomic(const char *) all_libraries;
// HotSpot exports it for programs that handle its signals. It returns 0 for one that is not its
// own.
static int (*javas_handler)(int number, siginfo_t *info, void *context, int abort_if_unknown);

// Safe in a signal handler. The first newline ends any line that the library left open.
_Noreturn void fail(const char *library, const char *cause, const char *where) {
  const char *words[] = {"\nthe library ", library, " ", cause, *where ? " " : "", where, "\n"};
  struct iovec parts[sizeof words / sizeof *words];
  for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
    parts[i] = (struct iovec){(void *)words[i], strlen(words[i])};
  }
  (void)!writev(STDERR_FILENO, parts, sizeof words / sizeof *words);
  _exit(FAULT_STATUS);
}

// A packet's length is the best clue to most faults. No printf is safe in a signal handler.
_Noreturn void fail_in_step(const workspace *space, const char *cause) {
  const char *where = atomic_load(&space->step)->where;
  long bytes = space->packet_bytes;
  if (bytes < 0) {
    fail(space->library, cause, where);
  }
  char text[128];
  char *end = stpcpy(stpcpy(text, where), ", given a length of ");
  long power = 1;
  while (10 * power <= bytes) {
    power *= 10;
  }
  for (; power; power /= 10) {
    *end++ = (char)('0' + bytes / power % 10);
  }
  *end = 0;
  fail(space->library, cause, text);
}

// Null unless this thread is in a library.
static const workspace *calling(void) {
  const workspace *space = pthread_getspecific(workspace_key);
  return space && space->crossings % 2 ? space : NULL;
}

static void on_signal(int number, siginfo_t *info, void *context) {
  const char *cause = "crashed";
  for (size_t i = 0; i < CRASH_COUNT; i++) {
    cause = CRASHES[i].number == number ? CRASHES[i].cause : cause;
  }
  const workspace *space = calling();
  if (space) {
    uintptr_t past_output = (uintptr_t)info->si_addr - (uintptr_t)space->output_end;
    bool hit_fence = (number == SIGSEGV || number == SIGBUS) && past_output < FENCE_BYTES;
    fail_in_step(space, hit_fence ? atomic_load(&space->step)->too_long : cause);
  }
  // Java raises these signals in its normal work.
  if (number == SIGABRT || !javas_handler(number, info, context, false)) {
    fail(all_libraries, "was loaded, and the process", cause);
  }
}

static void on_exit_call(void) {
  const workspace *space = calling();
  if (space) {
    fail_in_step(space, "called exit");
  }
}

// It counts its own wakings, so a process that was suspended does not seem to hang.
static void *watch(void *unused) {
  while (sleep(1) <= 1) {
    for (workspace *space = workspaces; space; space = space->next) {
      unsigned long crossings = space->crossings;
      bool still = crossings % 2 && crossings == space->crossings_seen;
      space->crossings_seen = crossings;
      space->seconds_still = still ? space->seconds_still + 1 : 0;
      const step *what = space->step;
      if (still && space->seconds_still >= what->limit_s) {
        fail_in_step(space, what->too_slow);
      }
    }
  }
  return unused;
}

static void release(void *own) {
  sigaltstack(&(stack_t){.ss_flags = SS_DISABLE, .ss_size = SIGNAL_STACK_BYTES}, NULL);
  ((workspace *)own)->taken = false;
}

static void start(void) {
  pthread_t watchdog;
  javas_handler = dlsym(RTLD_DEFAULT, JAVAS_HANDLER);
  if (!javas_handler || pthread_key_create(&workspace_key, release) || atexit(on_exit_call) ||
      pthread_create(&watchdog, NULL, watch, NULL)) {
    fail(all_libraries, "cannot be watched in this Java", "");
  }
  // On a stack of its own, the handler also survives a library that has used up the thread's.
  struct sigaction action = {.sa_sigaction = on_signal};
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  for (size_t i = 0; i < CRASH_COUNT; i++) {
    sigaction(CRASHES[i].number, &action, NULL);
  }
  // For a library that takes the signals from us. A core would also hold the call's keys.
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  // A stray printf must not be flushed into the middle of one of Java's lines.
  (void)setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
}

// Java loads one library at a time.
void guard_against(const char *library) {
  const char *earlier = all_libraries;
  if (!earlier) {
    all_libraries = library;
    start();
    return;
  }
  size_t size = strlen(earlier) + strlen(library) + sizeof " or ";
  char *both = malloc(size);
  if (both && snprintf(both, size, "%s or %s", earlier, library) > 0) {
    all_libraries = both;
  } else {
    free(both);
  }
}

static workspace *new_workspace(void) {
  size_t usable = SIGNAL_STACK_BYTES + MOST_INPUT + 2 * MOST_OUTPUT;
  workspace *space = calloc(1, sizeof *space);
  uint8_t *memory = mmap(NULL, usable + FENCE_BYTES, PROT_READ, MAP_PRIVATE | MAP_ANON, -1, 0);
  if (!space || memory == MAP_FAILED || mprotect(memory, usable, PROT_READ | PROT_WRITE)) {
    fail(all_libraries, "cannot be called, as there is no memory left", "");
  }
  space->signal_stack = memory;
  space->input = memory + SIGNAL_STACK_BYTES;
  space->output_end = memory + usable;
  space->taken = true;
  space->next = workspaces;
  while (!atomic_compare_exchange_weak(&workspaces, &space->next, space)) {
  }
  return space;
}

workspace *own_workspace(void) {
  workspace *space = pthread_getspecific(workspace_key);
  if (space) {
    return space;
  }
  for (space = workspaces; space && atomic_exchange(&space->taken, true);) {
    space = space->next;
  }
  space = space ? space : new_workspace();
  pthread_setspecific(workspace_key, space);
  sigaltstack(&(stack_t){.ss_sp = space->signal_stack, .ss_size = SIGNAL_STACK_BYTES}, NULL);
  return space;
}

// Only its own thread writes the count, so this needs no locked instruction.
static void cross(workspace *space) {
  unsigned long crossings = atomic_load_explicit(&space->crossings, memory_order_relaxed);
  atomic_store_explicit(&space->crossings, crossings + 1, memory_order_release);
}

void enter(workspace *space, const char *library, const step *what, long packet_bytes) {
  atomic_store_explicit(&space->packet_bytes, packet_bytes, memory_order_relaxed);
  atomic_store_explicit(&space->library, library, memory_order_relaxed);
  atomic_store_explicit(&space->step, what, memory_order_relaxed);
  cross(space);
}

void leave(workspace *space) { cross(space); }

// The room starts on a cache line. A short overrun changes the canary, and a long one hits the
// fence.
uint8_t *room_for(const workspace *space, size_t bytes) {
  uint8_t *room = space->output_end - (bytes / CANARY_BYTES + 2) * CANARY_BYTES;
  memset(room + bytes, CANARY, CANARY_BYTES);
  return room;
}

void check_room(const workspace *space, const uint8_t *room, size_t bytes) {
  uint8_t changed = 0;
  for (size_t i = 0; i < CANARY_BYTES; i += sizeof(uint64_t)) {
    uint64_t word;
    memcpy(&word, room + bytes + i, sizeof word);
    changed |= word != CANARY * (UINT64_MAX / UINT8_MAX);
  }
  if (changed) {
    fail_in_step(space, atomic_load(&space->step)->too_long);
  }
}
