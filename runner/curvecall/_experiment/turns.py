"""Which of a repeat's trials share processes, and which of them may run at the same time."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import TypeVar

from curvecall_analysis.format.manifest import Arm, Trial
from curvecall_netem import Link

MOST_AT_ONCE = 4  # pairs of processes, which take about 300 MB each

_MOST_CALLS_OF_A_PROCESS = 4  # so that the trials of a block stay close in time
_OFFSET_MS = 1.4  # keeps packets off the kernel's ticks, which fall on whole milliseconds
_MOST_JITTER = 0.1  # of the period; with more, the phases are lost on the way

_Item = TypeVar("_Item")

Phases = list[tuple[Trial, float | None]]  # None for a call that runs alone


def contender(arm: Arm) -> tuple[object, ...]:
    """What an arm is apart from its medium and link. Each gets processes of its own."""
    return arm.curve, arm.suite, arm.engine, arm.control, _point_of_processes(arm)


def _point_of_processes(arm: Arm) -> object:
    """Of all that can be swept, only the link can change between two calls of one process."""
    return None if arm.point and arm.point.varies == "link" else arm.point


def turns(
    trials: Sequence[Trial], arms: Mapping[str, Arm], at_once: int
) -> Iterator[list[list[Trial]]]:
    """Divides one repeat. A turn has fresh processes, and its trials are listed block by block.

    A process makes at most one call of any arm, so no two repeats of an arm ever share one.
    """
    blocks: dict[int, list[Trial]] = {}
    for trial in trials:
        blocks.setdefault(trial.block, []).append(trial)
    if at_once > 1:
        blocks = {number: _by_engine(block, arms) for number, block in blocks.items()}
    alike = groupby(blocks.values(), lambda block: _point_of_processes(arms[block[0].arm]))
    for some_blocks in (
        c for _, own in alike for c in _chunks(list(own), _MOST_CALLS_OF_A_PROCESS)
    ):
        everyone = dict.fromkeys(contender(arms[t.arm]) for block in some_blocks for t in block)
        for some in _chunks(list(everyone), at_once):
            parts = ([t for t in block if contender(arms[t.arm]) in some] for block in some_blocks)
            yield [part for part in parts if part]


def _by_engine(block: Sequence[Trial], arms: Mapping[str, Arm]) -> list[Trial]:
    """Curves on one engine differ least, so they gain most by running together."""
    engines = [arms[trial.arm].engine for trial in block]  # in the block's random order
    return sorted(block, key=lambda trial: engines.index(arms[trial.arm].engine))


def seem_apart(arms: Sequence[Arm], link: Link, period_ms: float) -> bool:
    """Whether arms without logs are worth a first try together. That try's logs then decide."""
    quick = all(arm.engine != "generic" for arm in arms)
    is_steady = not link.recording and link.down.jitter_ms <= _MOST_JITTER * period_ms
    return len(arms) == 2 and quick and is_steady


def batches(
    trials: Sequence[Trial], period_ms: float, keep_apart: Callable[[Mapping[str, float]], bool]
) -> list[Phases]:
    """Divides trials of one block into those that run at the same time, and gives their phases.

    `keep_apart` takes the phases of some arms, and says if their packets would miss each other.
    """
    if len(trials) == 1:
        return [[(trials[0], None)]]
    # The phases move on with each repeat, so that any effect of a phase falls on all arms alike.
    labels, count = sorted(trial.arm for trial in trials), len(trials)
    phases = {
        label: (place + trials[0].repeat) % count * period_ms // count + _OFFSET_MS
        for place, label in enumerate(labels)
    }
    if keep_apart(phases):
        return [[(trial, phases[trial.arm]) for trial in trials]]
    halves = _chunks(trials, (count + 1) // 2)
    return [batch for half in halves for batch in batches(half, period_ms, keep_apart)]


def _chunks(items: Sequence[_Item], size: int) -> list[Sequence[_Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]
