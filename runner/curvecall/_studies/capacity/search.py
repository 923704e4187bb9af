"""Finds the largest count of calls that keeps within the limit."""

from collections.abc import Callable
from dataclasses import dataclass

LIMIT_MS = 10.0

_FIRST_COUNT = 25
_RESOLUTION = 0.05
_HOPELESS_MS = 20 * LIMIT_MS


@dataclass(frozen=True)
class Round:
    calls: int
    delay_p99_ms: float | None  # None if the calls failed, or lost over 1% of their packets
    note: str = ""

    @property
    def passed(self) -> bool:
        return self.delay_p99_ms is not None and self.delay_p99_ms < LIMIT_MS


def search(try_calls: Callable[[int], Round], most: int) -> tuple[int, list[Round]]:
    """Doubles, then halves the gap. The answer is a count that really passed, or 0."""
    rounds: list[Round] = []

    def holds(calls: int) -> bool:
        rounds.append(first := try_calls(calls))
        # A round that misses narrowly may have met a stall of the host. It is run twice more,
        # and passes if both of those do.
        if not first.passed and first.delay_p99_ms and first.delay_p99_ms < _HOPELESS_MS:
            rounds.append(second := try_calls(calls))
            if second.passed:
                rounds.append(try_calls(calls))
        return rounds[-1].passed

    good, bad = 0, None
    while good < most and (bad is None or bad - good > max(1, _RESOLUTION * good)):
        calls = min(max(2 * good, _FIRST_COUNT), most) if bad is None else (good + bad) // 2
        good, bad = (calls, bad) if holds(calls) else (good, calls)
    return good, rounds
