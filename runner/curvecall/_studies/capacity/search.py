"""Finds the largest count of calls that keeps within the limit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median_low

LIMIT_MS = 10.0
SHORTEST_STALL_MS = LIMIT_MS / 2  # a shorter one leaves a packet most of its time

_FIRST_COUNT = 25
_RESOLUTION = 0.05
_MOST_TRIES = 4
_LOSING_STALL_MS = 1000  # from which on a stall may also explain loss, or a call that gave up


@dataclass(frozen=True)
class Round:
    calls: int
    delay_p99_ms: float | None  # None if the calls failed, or lost over 1% of their packets
    note: str = ""
    stalled_ms: float = 0  # for which the witnesses saw the host stand still
    cpu_ms_per_packet: float | None = None  # of both ends

    @property
    def passed(self) -> bool:
        return self.delay_p99_ms is not None and self.delay_p99_ms < LIMIT_MS

    @property
    def counts(self) -> bool:
        """A stall only ever adds delay, and at most its own length. So a pass always counts."""
        if self.delay_p99_ms is None:
            return self.stalled_ms < _LOSING_STALL_MS
        return self.passed or self.delay_p99_ms - self.stalled_ms >= LIMIT_MS


@dataclass(frozen=True)
class Search:
    calls: int  # a count that really passed, or 0
    rounds: list[Round]
    stalled: bool  # no round of the next higher count counted, so the host may carry more

    @property
    def cpu_ms_per_packet(self) -> float | None:
        passes = (each for each in self.rounds if each.calls == self.calls and each.passed)
        return next((each.cpu_ms_per_packet for each in passes), None)


@dataclass(frozen=True)
class Capacity:
    searches: Sequence[Search]
    most: int  # at which a search ends

    @property
    def middle(self) -> Search:
        calls = median_low(each.calls for each in self.searches)
        return next(each for each in self.searches if each.calls == calls)

    @property
    def span(self) -> tuple[int, int]:
        counts = [each.calls for each in self.searches]
        return min(counts), max(counts)

    @property
    def in_words(self) -> str:
        return f"{self.middle.calls}{' or more' * (self.middle.calls == self.most)}"


def search(try_calls: Callable[[int], Round], most: int) -> Search:
    """Doubles, then halves the gap."""
    rounds: list[Round] = []
    good, bad, stalled = 0, None, False
    while good < most and (bad is None or bad - good > max(1, _RESOLUTION * good)):
        calls = min(max(2 * good, _FIRST_COUNT), most) if bad is None else (good + bad) // 2
        for _ in range(_MOST_TRIES):
            rounds.append(tried := try_calls(calls))
            if tried.counts:
                break
        if tried.passed:
            good = calls
        else:
            bad, stalled = calls, not tried.counts
    return Search(good, rounds, stalled)
