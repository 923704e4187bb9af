"""Which of a repeat's trials share processes, and which of them may run side by side."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import TypeVar

from curvecall_analysis.format.manifest import Arm, Trial
from curvecall_netem import Link

MOST_AT_ONCE = 4  # pairs of processes, which take about 300 MB each

_MOST_CALLS_OF_A_PROCESS = 4  # so that the trials of a block stay close in time
_OFF_THE_TICK_MS = 1.4  # the kernel's ticks fall on whole milliseconds
_MOST_JITTER = 0.1  # of the period; with more, the offsets are lost on the way

_Item = TypeVar("_Item")

# Each call's offset says when in each period its packets are due. It is None for a call alone.
SideBySide = list[tuple[Trial, float | None]]


def processes_of(arm: Arm) -> tuple[object, ...]:
    """The same for arms that can share processes, as they differ only in medium and link."""
    code = arm.curve, arm.suite, arm.engine, arm.commands, arm.endpoint
    return *code, arm.control, _point_of_processes(arm)


def _point_of_processes(arm: Arm) -> object:
    """Of all that can be swept, only the link can change between two calls of one process."""
    return None if arm.point and arm.point.varies == "link" else arm.point


def by_fresh_processes(
    trials: Sequence[Trial], arms: Mapping[str, Arm], at_once: int
) -> Iterator[list[list[Trial]]]:
    """Divides one repeat into the trials that each start of processes serves, block by block.

    A process makes at most one call of any arm, so no two repeats of an arm ever share one.
    """
    by_number: dict[int, list[Trial]] = {}
    for trial in trials:
        by_number.setdefault(trial.block, []).append(trial)
    blocks = [_by_engine(block, arms) if at_once > 1 else block for block in by_number.values()]
    for _, alike in groupby(blocks, lambda block: _point_of_processes(arms[block[0].arm])):
        for some_blocks in _chunks(list(alike), _MOST_CALLS_OF_A_PROCESS):
            yield from _so_many_at_once(some_blocks, arms, at_once)


def _so_many_at_once(
    blocks: Sequence[Sequence[Trial]], arms: Mapping[str, Arm], at_once: int
) -> Iterator[list[list[Trial]]]:
    needed = dict.fromkeys(processes_of(arms[trial.arm]) for block in blocks for trial in block)
    for started in _chunks(list(needed), at_once):
        parts = ([t for t in block if processes_of(arms[t.arm]) in started] for block in blocks)
        yield [part for part in parts if part]


def _by_engine(block: Sequence[Trial], arms: Mapping[str, Arm]) -> list[Trial]:
    """Curves on one engine differ least, so they gain most by running together."""
    engines = [arms[trial.arm].engine for trial in block]  # in the block's random order
    return sorted(block, key=lambda trial: engines.index(arms[trial.arm].engine))


def worth_trying_side_by_side(arms: Sequence[Arm], link: Link, period_ms: float) -> bool:
    """For arms that have no logs yet. That try's logs then decide."""
    quick = all(arm.engine != "generic" for arm in arms)
    is_steady = not link.recording and link.down.jitter_ms <= _MOST_JITTER * period_ms
    return len(arms) == 2 and quick and is_steady


def side_by_side(
    trials: Sequence[Trial], period_ms: float, keep_apart: Callable[[Mapping[str, float]], bool]
) -> list[SideBySide]:
    """Divides trials of one block into those that run at the same time.

    `keep_apart` takes the offsets of some arms, and says if their packets would miss each other.
    """
    if len(trials) == 1:
        return [[(trials[0], None)]]
    # The offsets move on with each repeat, so that any effect of one falls on all arms alike.
    labels, count = sorted(trial.arm for trial in trials), len(trials)
    offsets = {
        label: (place + trials[0].repeat) % count * period_ms // count + _OFF_THE_TICK_MS
        for place, label in enumerate(labels)
    }
    if keep_apart(offsets):
        return [[(trial, offsets[trial.arm]) for trial in trials]]
    halves = _chunks(trials, (count + 1) // 2)
    return [calls for half in halves for calls in side_by_side(half, period_ms, keep_apart)]


def _chunks(items: Sequence[_Item], size: int) -> list[Sequence[_Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]
