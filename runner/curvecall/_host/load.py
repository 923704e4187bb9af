"""How much work ran on the cores that some work of ours could use."""

import time
from collections.abc import Callable, Collection

from curvecall_analysis.format.manifest import HostLoad

from .cores import allowed_cores, busy_ms_by_core, threads_of
from .quota import throttled_ms


def load_during(work: Callable[[], None], pinned: Collection[int] = ()) -> HostLoad | None:
    """Does the work, whose cores are `pinned` if it has any. None if the system tells no load."""
    allowed = allowed_cores()
    siblings = {thread for core in pinned for thread in threads_of(core)} & allowed
    cores = {*pinned, *siblings} or allowed
    started, before, throttled_before_ms = time.monotonic(), busy_ms_by_core(), throttled_ms()
    work()
    after = busy_ms_by_core()
    if not (told := cores & before.keys() & after.keys()):
        return None
    return HostLoad(
        wall_ms=1000 * (time.monotonic() - started),
        cpu_ms=sum(after[core] - before[core] for core in told),
        unpinned_cores=0 if pinned else len(told),
        throttled_ms=throttled_ms() - throttled_before_ms,
    )
