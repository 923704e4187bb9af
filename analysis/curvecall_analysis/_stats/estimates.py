"""One arm's own figure, with the interval that the scatter between its trials gives it."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from statistics import stdev

from .._metrics.arm import ArmResults
from .._metrics.metric import Metric
from .paired import Level, half_width
from .scales import scale_of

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


@dataclass(frozen=True)
class Limit:
    metric: Metric
    relation: str  # a key of RELATIONS
    bound: float

    def __str__(self) -> str:
        return f"{self.metric.key}{self.relation}{self.bound:.12g}"

    def is_kept(self, found: Estimate) -> bool:
        return RELATIONS[self.relation](found.value, self.bound)

    def is_straddled(self, found: Estimate) -> bool:
        return len({RELATIONS[self.relation](end, self.bound) for end in found.ends or ()}) > 1


def estimate(metric: Metric, arm: ArmResults, sequential: bool) -> Estimate | None:
    """At 95% for this one figure. None if the arm lacks it."""
    value = metric.of_arm(arm)
    if value is None or isinstance(value, str):
        return None
    if not metric.value.is_mean or len(values := metric.of_trials(arm)) < 2:
        return Estimate(value, None)
    half = half_width(len(values), Level(1, sequential)) * scatter(metric, arm)
    least, most = scale_of(metric) or (min(0, *values), math.inf)
    least, most = min(least, value), max(most, value)
    return Estimate(value, (max(value - half, least), min(value + half, most)))


def deciding_estimate(limit: Limit, arm: ArmResults, sequential: bool) -> Estimate | None:
    """The same, but of a two-way call's worse direction: it keeps a limit only if both do."""
    value = limit.metric.value
    if arm.setup.call != "two-way" or not value.in_streams or value.dtype != "Float64":
        return estimate(limit.metric, arm, sequential)
    both = []
    for (sender, _), alone in arm.by_route.items():
        if not (found := estimate(limit.metric, alone, sequential)):
            return None
        both.append(replace(found, direction="downlink" if sender == "server" else "uplink"))
    pick = max if "<" in limit.relation else min
    return pick(both, key=lambda each: each.value, default=None)


def scatter(metric: Metric, arm: ArmResults) -> float:
    """A count moves by whole steps, so its scatter is at least that of rounding to them."""
    values = [float(value) for value in metric.of_trials(arm)]
    rounding = max(map(metric.value.step, arm.trials)) / math.sqrt(12) if any(values) else 0
    return max(stdev(values), rounding)
