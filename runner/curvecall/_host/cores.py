"""Which core a process should get, and whether this system lets us pin it or keep it awake."""

import ctypes
import fcntl
import math
import os
import platform
import re
import struct
import sys
import time
from collections.abc import Collection, Iterator
from contextlib import ExitStack, suppress

from . import kernel
from .quota import quota_in_cores

_SAMPLE_S = 0.1
_SCHED_SETATTR = {"x86_64": 314, "aarch64": 274}  # the C library has no name for this system call
_SHORTEST_SLICE_NS = 100_000


def allowed_cores() -> set[int]:
    """Empty if this system cannot pin a process."""
    return os.sched_getaffinity(0) if sys.platform == "linux" else set()


def usable_cores() -> int:
    """How many we can keep busy. A part of a core counts as one, as it does for Java."""
    allowed = len(allowed_cores()) or os.cpu_count() or 1
    return min(allowed, math.ceil(quota_in_cores() or allowed))


def threads_of(core: int) -> set[int]:
    """The core and its siblings: the hyper-threads that share one physical core."""
    listed = kernel.read(kernel.CPUS / f"cpu{core}/topology/thread_siblings_list")
    ranges = re.findall(r"(\d+)(?:-(\d+))?", listed)
    return {core}.union(*(range(int(first), int(last or first) + 1) for first, last in ranges))


def busy_ms_by_core() -> dict[int, float]:
    """Since the host started, with what a hypervisor took. Empty off Linux."""
    busy = {}
    for core, row in re.findall(r"^cpu(\d+) (.*)", kernel.read(kernel.PROC / "stat"), re.MULTILINE):
        user, nice, system, _idle, _waiting, irq, softirq, stolen = map(int, row.split()[:8])
        ticks = user + nice + system + irq + softirq + stolen
        busy[int(core)] = 1000 * ticks / os.sysconf("SC_CLK_TCK")
    return busy


def obstacle_to_pinning() -> str | None:
    if not (cores := allowed_cores()):
        return "only Linux can pin a process"
    if len(cores) == 1:
        return "there is only one core"
    try:
        pin_thread(0, cores)
    except OSError as error:
        return f"the system refuses to pin a process ({error.strerror})"
    return None


def obstacle_to_spinning() -> str | None:
    """Idle priority does not spare a quota: spinning would spend it, and the call would stop."""
    if (quota := quota_in_cores()) is not None and quota < len(allowed_cores()):
        return f"spinning would use up the CPU quota of {quota:g} cores"
    return None


def is_sibling(core: int, taken: Collection[int]) -> bool:
    return not threads_of(core).isdisjoint(taken)


def claim_core(taken: Collection[int], claims: ExitStack) -> int | None:
    """The best core that is left. Other runs avoid it and its siblings until `claims` closes."""
    if not (left := allowed_cores() - set(taken)):
        return None
    apart = {core for core in left if not is_sibling(core, taken)}
    busy = _busy_cores() if len(allowed_cores()) > 2 else []

    def drawbacks(core: int) -> tuple[bool, bool, int, int]:
        top_khz = int(kernel.read(kernel.CPUS / f"cpu{core}/cpufreq/cpuinfo_max_freq") or 0)
        # The first cores tend to take the interrupts.
        return core in busy, is_sibling(core, busy), -top_khz, -core

    ranked = sorted(apart or left, key=drawbacks)
    return next((core for core in ranked if _lock(core, claims)), ranked[0])


def pin_process(pid: int, core: int) -> None:
    """Threads that it starts later inherit the core. The JIT's idle-priority threads stay free."""
    for thread in _working_threads(pid):
        with suppress(ProcessLookupError):  # it has just ended
            pin_thread(thread, {core})


def shorten_time_slices(pid: int) -> None:
    """From Linux 6.12 on, a waking thread goes ahead of a running one only with a shorter slice."""
    if not (number := _SCHED_SETATTR.get(platform.machine())):
        return
    for thread in _working_threads(pid):
        with suppress(ProcessLookupError):
            policy, nice = os.sched_getscheduler(thread), os.getpriority(os.PRIO_PROCESS, thread)
            attributes = struct.pack("IIQiIQQQ", 48, policy, 0, nice, 0, _SHORTEST_SLICE_NS, 0, 0)
            ctypes.CDLL(None).syscall(number, thread, attributes, 0)


def _working_threads(pid: int) -> Iterator[int]:
    for thread in (int(each.name) for each in (kernel.PROC / str(pid) / "task").glob("*")):
        with suppress(ProcessLookupError):
            if sys.platform == "linux" and os.sched_getscheduler(thread) != os.SCHED_IDLE:
                yield thread


def pin_thread(thread: int, cores: Collection[int]) -> None:
    if sys.platform == "linux":
        os.sched_setaffinity(thread, cores)


def _lock(core: int, claims: ExitStack) -> bool:
    try:
        folder = os.open(kernel.CPUS / f"cpu{min(threads_of(core))}", os.O_RDONLY)
        claims.callback(os.close, folder)
        fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return False
    return True


def _busy_cores() -> list[int]:
    before = busy_ms_by_core()
    time.sleep(_SAMPLE_S)
    half_ms = 1000 * _SAMPLE_S / 2
    return [core for core, ms in busy_ms_by_core().items() if ms - before.get(core, ms) > half_ms]
