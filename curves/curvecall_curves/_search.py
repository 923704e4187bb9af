"""Finds the first coefficient that fits, on every core."""

import os
import selectors
from collections.abc import Callable
from contextlib import ExitStack

from ._gp import Gp, start_gp

# Most candidates take a millisecond and a few take seconds, so small batches keep all cores busy.
_BATCH = 16


def first_hit(
    function: str, p: int, first: int, last: int, on_progress: Callable[[int], None]
) -> list[int] | None:
    """Returns [coefficient, order]. `on_progress` gets the lowest candidate not yet ruled out."""
    starts = iter(range(first, last + 1, _BATCH))
    running: dict[Gp, int] = {}
    finished: dict[int, list[int]] = {}
    frontier = first
    with ExitStack() as stack:
        selector = stack.enter_context(selectors.DefaultSelector())
        idle = [stack.enter_context(start_gp()) for _ in range(first, last + 1, _BATCH)[: cores()]]
        while frontier <= last:
            # After a hit only the batches before it matter, and those have all been handed out.
            while idle and not any(finished.values()) and (start := next(starts, None)) is not None:
                gp = idle.pop()
                gp.send(function, p, start, min(start + _BATCH - 1, last))
                selector.register(gp, selectors.EVENT_READ, gp)
                running[gp] = start
            for key, _ in selector.select():
                gp = key.data
                selector.unregister(gp)
                finished[running.pop(gp)] = gp.receive()
                idle.append(gp)
            while frontier in finished:
                if hit := finished.pop(frontier):
                    return hit
                frontier = min(frontier + _BATCH, last + 1)
                on_progress(frontier)
    return None


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
