"""Student's t on paired differences: the interval, and what a run of that size can show."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np
import scipy  # not `from scipy import stats`, which would take a second even when unused

Verdict = Literal["lower", "higher", "equivalent", "inconclusive"]

ALPHA = 0.05
POWER = 0.8
MOST_REPEATS = 1000

_ROUNDING = 1e-9  # far under a nanosecond in milliseconds, and far over a float's error


@dataclass(frozen=True)
class Interval:
    difference: float
    low: float
    high: float
    verdict: Verdict
    exact: bool  # every pair gave the same difference
    detectable: float  # a true difference of this size is found in POWER of such runs
    repeats_needed: int | None  # if inconclusive; None if MOST_REPEATS would not do


def paired_interval(
    differences: Sequence[float], comparisons: int, margin: float | None, step: float = 0
) -> Interval:
    """Needs two or more differences. Bonferroni's correction divides ALPHA by `comparisons`.

    A count moves by whole steps, so a few of its differences often agree by chance. Its scatter is
    taken to be at least that of rounding both arms to `step`.
    """
    count, alpha = len(differences), ALPHA / comparisons
    mean, deviation = float(np.mean(differences)), float(np.std(differences, ddof=1))
    if any(differences):
        deviation = max(deviation, step / math.sqrt(6))
    if deviation < _ROUNDING:
        mean = round(mean, 9)
        verdict: Verdict = "lower" if mean < 0 else "higher" if mean > 0 else "equivalent"
        return Interval(mean, mean, mean, verdict, exact=True, detectable=0, repeats_needed=None)

    half = _critical_t(count, alpha) * deviation / math.sqrt(count)
    low, high = mean - half, mean + half
    sigma = deviation / _bias_of_deviation(count)
    needed = None
    if high < 0 or low > 0:
        verdict = "lower" if high < 0 else "higher"
    elif margin is not None and max(-low, high) <= margin:
        verdict = "equivalent"
    else:
        verdict = "inconclusive"
        # A verdict needs the interval to exclude zero or to fit in the margin. Take the easier.
        gap = max(abs(mean), (margin or 0) - abs(mean))
        needed = _repeats_to_detect(gap / sigma, count, alpha)
    return Interval(mean, low, high, verdict, False, sigma * _detectable(count, alpha), needed)


@cache
def _critical_t(count: int, alpha: float) -> float:
    return float(scipy.stats.t.isf(alpha / 2, count - 1))


def _bias_of_deviation(count: int) -> float:
    """A sample's standard deviation reads low: by 6% for five values."""
    return math.sqrt(2 / (count - 1)) * float(scipy.special.poch((count - 1) / 2, 0.5))


@cache
def _detectable(count: int, alpha: float) -> float:
    """In standard deviations of one pair's difference, by the noncentral t distribution."""
    critical = _critical_t(count, alpha)

    def shortfall(shift: float) -> float:
        return POWER - float(scipy.stats.nct.sf(critical, count - 1, shift))

    return float(scipy.optimize.brentq(shortfall, 0, 2 * critical + 2)) / math.sqrt(count)


def _repeats_to_detect(size: float, count: int, alpha: float) -> int | None:
    more = range(count + 1, MOST_REPEATS + 1)
    first = bisect_left(more, True, key=lambda repeats: _detectable(repeats, alpha) <= size)
    return more[first] if first < len(more) else None
