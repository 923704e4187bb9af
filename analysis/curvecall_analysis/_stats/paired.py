"""The interval of paired differences, its verdict, and what a run of that size can show."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from statistics import fmean
from typing import Literal

from ..format.settings import MOST_REPEATS
from .sequential import sequential_radius, students_radius

Verdict = Literal["lower", "higher", "equivalent", "inconclusive"]

ALPHA = 0.05
POWER = 0.8

_ROUNDING = 1e-9  # far under a nanosecond in milliseconds, and far over a float's error
_PRECISION = 1e-13


@dataclass(frozen=True)
class Level:
    """How sure an interval must be."""

    comparisons: int  # Bonferroni's correction divides ALPHA by this
    sequential: bool = False  # the run chose when to stop, so it must hold at every count


@dataclass(frozen=True)
class Proxy:
    """Other differences of the same blocks. They scatter less, but may be off by the `bias`."""

    differences: Sequence[float]
    bias: float


@dataclass(frozen=True)
class Interval:
    difference: float
    low: float
    high: float
    verdict: Verdict
    exact: bool  # every pair gave the same difference
    detectable: float  # a true difference of this size is found in POWER of such runs
    repeats_needed: int | None  # if inconclusive; None if MOST_REPEATS would not do

    @property
    def half(self) -> float:
        return max(self.high - self.difference, self.difference - self.low)

    @property
    def width(self) -> float:
        return self.high - self.low

    @property
    def furthest(self) -> float:
        return max(-self.low, self.high)

    @property
    def has_winner(self) -> bool:
        return self.verdict in ("lower", "higher")


def paired_interval(
    differences: Sequence[float],
    level: Level,
    margin: float | None,
    step: float = 0,
    largest: float = math.inf,
) -> Interval:
    """Needs two or more differences.

    A count moves by whole steps, so a few of its differences often agree by chance. Its scatter is
    taken to be at least that of rounding both arms to `step`. The interval stops at
    ± `largest`, the length of the metric's scale.
    """
    count = len(differences)
    mean = fmean(differences)
    deviation = math.dist(differences, [mean] * count) / math.sqrt(count - 1)
    if any(differences):
        deviation = max(deviation, step / math.sqrt(6))
    if deviation < _ROUNDING:
        mean = round(mean, 9)
        verdict: Verdict = "lower" if mean < 0 else "higher" if mean > 0 else "equivalent"
        return Interval(mean, mean, mean, verdict, exact=True, detectable=0, repeats_needed=None)

    half = half_width(count, level) * deviation
    low, high = ends_within(mean, half, largest)
    sigma = deviation / _bias_of_deviation(count)
    verdict, needed = _verdict(low, high, margin), None
    if verdict == "inconclusive":
        # A verdict needs the interval to exclude zero or to fit in the margin. Take the easier.
        gap = max(abs(mean), (margin or 0) - abs(mean))
        needed = first_count(count, lambda repeats: _detectable(repeats, level) <= gap / sigma)
    return Interval(mean, low, high, verdict, False, sigma * _detectable(count, level), needed)


def ends_within(difference: float, half: float, largest: float) -> tuple[float, float]:
    """Cutting off what cannot be true leaves an interval as sure as it was."""
    largest = max(largest, abs(difference))
    return max(difference - half, -largest), min(difference + half, largest)


def narrowed(found: Interval, proxy: Proxy, level: Level, margin: float | None) -> Interval:
    """The proxy's interval, if that is narrower even with its bias. It holds the difference too."""
    other = paired_interval(proxy.differences, level, margin)
    low = min(other.low - proxy.bias, found.difference)
    high = max(other.high + proxy.bias, found.difference)
    if high - low >= found.width:
        return found
    verdict = _verdict(low, high, margin)
    return replace(
        found,
        low=low,
        high=high,
        verdict=verdict,
        detectable=min(found.detectable, other.detectable + proxy.bias),
        repeats_needed=found.repeats_needed if verdict == "inconclusive" else None,
    )


def _verdict(low: float, high: float, margin: float | None) -> Verdict:
    if high < 0 or low > 0:
        return "lower" if high < 0 else "higher"
    return "equivalent" if margin is not None and max(-low, high) <= margin else "inconclusive"


@cache
def half_width(count: int, level: Level) -> float:
    """In standard deviations of one pair's difference."""
    alpha = ALPHA / level.comparisons
    if level.sequential:
        return sequential_radius(count, alpha) / math.sqrt(count)
    return students_radius(count - 1, alpha) / math.sqrt(count)


def first_count(above: int, is_enough: Callable[[int], bool]) -> int | None:
    """None if MOST_REPEATS is not enough."""
    more = range(above + 1, MOST_REPEATS + 1)
    first = bisect_left(more, True, key=is_enough)
    return more[first] if first < len(more) else None


def _bias_of_deviation(count: int) -> float:
    """A sample's standard deviation reads low: by 6% for five values."""
    return math.sqrt(2 / (count - 1)) * math.exp(
        math.lgamma(count / 2) - math.lgamma((count - 1) / 2)
    )


@cache
def _detectable(count: int, level: Level) -> float:
    """In standard deviations of one pair's difference, by the noncentral t distribution."""
    from scipy.special import nctdtr

    critical = half_width(count, level) * math.sqrt(count)
    low, high = 0.0, 2 * critical + 2
    while high - low > _PRECISION * high:
        shift = (low + high) / 2
        is_too_small = nctdtr(count - 1, shift, critical) > 1 - POWER
        low, high = (shift, high) if is_too_small else (low, shift)
    return high / math.sqrt(count)
