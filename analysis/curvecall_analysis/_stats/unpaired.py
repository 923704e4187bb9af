"""Compares an arm of one run with its like in another, whose trials cannot be paired."""

import math
from dataclasses import dataclass
from statistics import fmean

from .._metrics.arm import ArmResults
from .._metrics.metric import Metric
from .._metrics.outcome import OVERLOADS
from .estimates import scatter
from .paired import ALPHA, Level, Verdict, ends_within
from .sequential import sequential_radius, students_radius

_ROUNDING = 1e-9


@dataclass(frozen=True)
class Change:
    before: float
    after: float
    counts: tuple[int, int]
    half: float | None  # of the interval; None unless both have two trials and no overload
    uncorrected_half: float | None  # as if nothing else were tested, at a fixed count
    margin: float
    largest: float = math.inf  # the length of the metric's scale

    @property
    def difference(self) -> float:
        return round(self.after - self.before, 9)

    @property
    def ends(self) -> tuple[float, float] | None:
        half = self.half
        return None if half is None else ends_within(self.difference, half, self.largest)

    @property
    def verdict(self) -> Verdict | None:
        """A host's speed drifts between runs, unseen by the interval. The margin allows for it."""
        if self.half is None:
            return None
        gap, margin = abs(self.difference), self.margin
        if gap > self.half and gap > margin:
            return "lower" if self.difference < 0 else "higher"
        return "equivalent" if gap + self.half <= margin else "inconclusive"


def change(
    metric: Metric, arms: tuple[ArmResults, ArmResults], level: Level, margin_ms: float
) -> Change | None:
    """By Welch's interval. None if either arm lacks the figure."""
    before, after = (metric.of_trials(arm) for arm in arms)
    if not before or not after or any(metric.of_arm(arm) is None for arm in arms):
        return None
    counts = len(before), len(after)
    half = uncorrected = None
    if min(counts) > 1 and not any(metric.spoiler(arm, among=OVERLOADS) for arm in arms):
        variances = [scatter(metric, arm) ** 2 / n for arm, n in zip(arms, counts, strict=True)]
        half = welch_half_width(variances, counts, level)
        uncorrected = welch_half_width(variances, counts, Level(1))
    old, new, largest = fmean(before), fmean(after), metric.unit.largest_difference
    return Change(old, new, counts, half, uncorrected, metric.margin(old, margin_ms), largest)


def welch_half_width(variances: list[float], counts: tuple[int, int], level: Level) -> float:
    """Takes the variances of the two means."""
    if (error := math.sqrt(sum(variances))) < _ROUNDING:
        return 0
    freedom = error**4 / sum(v**2 / (n - 1) for v, n in zip(variances, counts, strict=True))
    alpha = ALPHA / level.comparisons
    if level.sequential:
        return error * sequential_radius(math.floor(freedom + _ROUNDING) + 1, alpha)
    return error * students_radius(freedom, alpha)
