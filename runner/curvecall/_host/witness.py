"""A program that notes when its core stood still, from how late it wakes.

Its arguments are the ids of the call's processes. When its input ends, it prints a JSON list with
each stall's start and end, in nanoseconds on the monotonic clock.
"""

import ctypes
import json
import os
import select
import sys
import time
from collections.abc import Iterator
from contextlib import suppress

PERIOD_NS = 7_000_000  # a stall can read this much short; prime, so as not to follow the packets
SHORTEST_NS = 2_000_000


def stall_ns(late_ns: int, queued_ns: int, call_cpu_ns: int) -> int:
    """Waiting for the core while the call's own processes ran is the arm's cost, and no stall."""
    return late_ns - max(min(queued_ns, call_cpu_ns), 0)


def _cpu_clocks(pids: list[int]) -> Iterator[int]:
    for pid in pids if sys.platform == "linux" else ():
        clock = ctypes.c_int()
        if not ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock)):
            yield clock.value


def _watch(pids: list[int]) -> Iterator[tuple[int, int]]:
    cpu_ns, schedstat = dict.fromkeys(_cpu_clocks(pids), 0), None
    with suppress(OSError):
        schedstat = os.open("/proc/self/schedstat", os.O_RDONLY)

    def sample() -> tuple[int, int, int]:
        for clock in cpu_ns:
            with suppress(OSError):  # the process has ended
                cpu_ns[clock] = time.clock_gettime_ns(clock)
        now = time.monotonic_ns()
        # Where the kernel does not tell our time in its run queue, it may have been all the time.
        queued = now if schedstat is None else int(os.pread(schedstat, 64, 0).split()[1])
        return now, queued, sum(cpu_ns.values())

    before = sample()
    print(flush=True)
    ended = False
    while not ended:
        ended = bool(select.select([0], [], [], PERIOD_NS / 1e9)[0])
        after = sample()
        elapsed, queued, call_cpu = (new - old for new, old in zip(after, before, strict=True))
        if (length := stall_ns(elapsed - PERIOD_NS, queued, call_cpu)) >= SHORTEST_NS:
            yield after[0] - length, after[0]
        before = after


if __name__ == "__main__":
    stalls = list(_watch([int(pid) for pid in sys.argv[1:]]))
    with suppress(BrokenPipeError), open(1, "w") as output:  # the runner may have been killed
        json.dump(stalls, output)
