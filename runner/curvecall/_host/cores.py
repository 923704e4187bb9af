"""Which core a process should get, and whether this system lets us pin it or keep it awake."""

import ctypes
import fcntl
import os
import platform
import re
import struct
import sys
import time
from collections.abc import Collection, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

_PROC = Path("/proc")
_CPUS = Path("/sys/devices/system/cpu")
_SAMPLE_S = 0.1
_SCHED_SETATTR = {"x86_64": 314, "aarch64": 274}  # the C library has no name for this system call
_SHORTEST_SLICE_NS = 100_000


def allowed_cores() -> set[int]:
    """Empty if this system cannot pin a process."""
    return os.sched_getaffinity(0) if sys.platform == "linux" else set()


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


def quota_in_cores() -> float | None:
    """The tightest limit on our control group or one above it, in cgroups version 1 or 2."""
    mounts = re.findall(
        r"^\S+ \S+ \S+ (\S+) (\S+) .* - (?:cgroup2 |cgroup \S+ \S*\bcpu\b)",
        _read(_PROC / "self/mountinfo"),
        re.MULTILINE,
    )
    groups = re.findall(r"^\d+:(?:|.*\bcpu\b.*):(/.*)$", _read(_PROC / "self/cgroup"), re.MULTILINE)
    quotas = []
    for root, mount in mounts:
        for group in (Path(each) for each in groups if Path(each).is_relative_to(root)):
            inner = group.relative_to(root)
            for folder in (Path(mount, each) for each in (inner, *inner.parents)):
                files = ("cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
                words = " ".join(_read(folder / name) for name in files).split()
                if len(words) == 2 and words[0].isdigit():
                    quotas.append(int(words[0]) / int(words[1]))
    return min(quotas, default=None)


def claim_core(taken: Collection[int], claims: ExitStack) -> int | None:
    """The best core that is left. Other runs on this host avoid it until `claims` closes."""
    if not (left := allowed_cores() - set(taken)):
        return None
    in_use = {*taken, *(_busy_cores() if len(allowed_cores()) > 2 else ())}

    def drawbacks(core: int) -> tuple[bool, bool, int, int]:
        folder = _CPUS / f"cpu{core}"
        twins = map(int, re.findall(r"\d+", _read(folder / "topology/thread_siblings_list")))
        top_khz = int(_read(folder / "cpufreq/cpuinfo_max_freq") or 0)
        # The first cores tend to take the interrupts.
        return core in in_use, not in_use.isdisjoint(twins), -top_khz, -core

    ranked = sorted(left, key=drawbacks)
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
    for thread in (int(each.name) for each in (_PROC / str(pid) / "task").glob("*")):
        with suppress(ProcessLookupError):
            if sys.platform == "linux" and os.sched_getscheduler(thread) != os.SCHED_IDLE:
                yield thread


def pin_thread(thread: int, cores: Collection[int]) -> None:
    if sys.platform == "linux":
        os.sched_setaffinity(thread, cores)


def _lock(core: int, claims: ExitStack) -> bool:
    try:
        folder = os.open(_CPUS / f"cpu{core}", os.O_RDONLY)
        claims.callback(os.close, folder)
        fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return False
    return True


def _busy_cores() -> list[int]:
    def idle_ticks() -> dict[int, int]:
        rows = re.findall(r"^cpu(\d+) \d+ \d+ \d+ (\d+)", _read(_PROC / "stat"), re.MULTILINE)
        return {int(core): int(idle) for core, idle in rows}

    before = idle_ticks()
    time.sleep(_SAMPLE_S)
    half = _SAMPLE_S * os.sysconf("SC_CLK_TCK") / 2
    return [core for core, idle in idle_ticks().items() if idle - before.get(core, 0) < half]


def _read(file: Path) -> str:
    try:
        return file.read_text()
    except OSError:
        return ""
