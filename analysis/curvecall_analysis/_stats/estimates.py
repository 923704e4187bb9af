"""One arm's own figure, with the interval that the scatter between its trials gives it."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from statistics import stdev

from .._metrics.arm import ArmResults
from .._metrics.metric import Metric
from .._metrics.outcome import Trouble
from .paired import Level, half_width

RELATIONS: dict[str, Callable[[float, float], bool]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}


@dataclass(frozen=True)
class Estimate:
    value: float
    ends: tuple[float, float] | None  # None with one trial, or for a figure that is not a mean
    direction: str | None = None  # if it is of only one direction of a two-way call

    @staticmethod
    def as_json(found: "Estimate | None") -> dict[str, float | None]:
        low, high = (found and found.ends) or (None, None)
        return {"value": found.value if found else None, "ci_low": low, "ci_high": high}


@dataclass(frozen=True)
class Limit:
    metric: Metric
    relation: str  # a key of RELATIONS
    bound: float

    def __str__(self) -> str:
        return f"{self.metric.key}{self.relation}{self.bound:.12g}"

    def is_kept(self, found: Estimate) -> bool:
        return RELATIONS[self.relation](found.value, self.bound)

    def slack(self, found: Estimate | None) -> float:
        """How far the figure is inside the limit."""
        sign = 1 if "<" in self.relation else -1
        return sign * (self.bound - found.value) if found else -math.inf


@dataclass(frozen=True)
class Check:
    """An arm against a limit. It never keeps one on what was not measured."""

    limit: Limit
    arm: ArmResults
    found: Estimate | None  # None unless each stream of each trial has the figure
    spoiler: Trouble | None

    @property
    def is_over(self) -> bool:
        """Whether the figure itself breaks the limit."""
        return self.found is not None and not self.limit.is_kept(self.found)

    @property
    def is_kept(self) -> bool:
        return self.found is not None and not self.spoiler and not self.is_over

    @property
    def is_close(self) -> bool:
        """Whether the figure's interval straddles the limit."""
        ends = (self.found and self.found.ends) or ()
        return len({RELATIONS[self.limit.relation](end, self.limit.bound) for end in ends}) > 1


def check(limit: Limit, arm: ArmResults, sequential: bool) -> Check:
    metric = limit.metric
    found = deciding_estimate(limit, arm, sequential)
    if metric.blank_means is not None and arm.trials:
        found = found or Estimate(metric.blank_means, None)
    elif found and limit.is_kept(found) and _has_blanks(metric, arm):
        found = None
    return Check(limit, arm, found, metric.spoiler(arm))


def _has_blanks(metric: Metric, arm: ArmResults) -> bool:
    """As when no frame of one call was complete. A mean of the others would flatter the arm."""
    if not metric.value.of_trial:
        return False
    # A score is of the call as a whole, as only some streams of a conference get an SSIM.
    by_stream = metric.value.in_streams and not metric.value.of_cut_off
    parts = arm.by_route.values() if by_stream else [arm]
    return any(len(metric.of_trials(each)) < len(each.counted) for each in parts)


def estimate(metric: Metric, arm: ArmResults, sequential: bool) -> Estimate | None:
    """At 95% for this one figure. None if the arm lacks it."""
    value = metric.of_arm(arm)
    if value is None or isinstance(value, str):
        return None
    if not metric.value.is_mean or len(values := metric.of_trials(arm)) < 2:
        return Estimate(value, None)
    half = half_width(len(values), Level(1, sequential)) * scatter(metric, arm)
    least, most = metric.unit.scale or (min(0, *values), math.inf)
    least, most = min(least, value), max(most, value)
    return Estimate(value, (max(value - half, least), min(value + half, most)))


def deciding_estimate(limit: Limit, arm: ArmResults, sequential: bool) -> Estimate | None:
    """The same, but of a two-way call's worse direction: it keeps a limit only if both do."""
    value = limit.metric.value
    if not arm.by_direction or not value.in_streams or value.dtype != "Float64":
        return estimate(limit.metric, arm, sequential)
    both = []
    for direction, alone in arm.by_direction.items():
        if not (found := estimate(limit.metric, alone, sequential)):
            return None
        both.append(replace(found, direction=direction))
    return min(both, key=limit.slack)


def scatter(metric: Metric, arm: ArmResults) -> float:
    """A count moves by whole steps, so its scatter is at least that of rounding to them."""
    values = [float(value) for value in metric.of_trials(arm)]
    rounding = metric.step(arm) / math.sqrt(12) if any(values) else 0
    return max(stdev(values), rounding)
