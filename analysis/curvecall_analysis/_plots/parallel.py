"""Draws plots on several cores, as saving them is most of an analysis."""

import os
import sys
import threading
from collections.abc import Callable, Sequence
from multiprocessing import get_context

_MOST_PROCESSES = 8


def run_all(jobs: Sequence[Callable[[], None]]) -> None:
    """The jobs leave their results in files."""
    # Forking is unsafe on macOS, and wherever another thread may hold a lock.
    count = 1
    if sys.platform == "linux" and threading.active_count() == 1:
        count = min(len(os.sched_getaffinity(0)), _MOST_PROCESSES)
    shares = [jobs[first::count] for first in range(1, min(count, len(jobs)))]
    helpers = [get_context("fork").Process(target=_run_silently, args=(s,)) for s in shares]
    try:
        for helper in helpers:
            helper.start()
        _run(jobs[::count])
        for helper, share in zip(helpers, shares, strict=True):
            helper.join()
            if helper.exitcode:
                _run(share)  # here its error reaches the user
    finally:
        for helper in helpers:
            if helper.is_alive():
                helper.kill()


def _run(jobs: Sequence[Callable[[], None]]) -> None:
    for job in jobs:
        job()


def _run_silently(jobs: Sequence[Callable[[], None]]) -> None:
    try:
        _run(jobs)
    except BaseException:
        os._exit(1)
