"""The ends of a metric's scale, which no estimate or difference can pass."""

import math

from .._metrics.metric import Metric

_BY_UNIT = {"%": (0, 100), "1 to 4.5": (1, 4.5), "0 to 100": (0, 100), "0 to 1": (0, 1)}


def scale_of(metric: Metric) -> tuple[float, float] | None:
    return _BY_UNIT.get(metric.unit.symbol)


def largest_difference(metric: Metric) -> float:
    return scale[1] - scale[0] if (scale := scale_of(metric)) else math.inf


def ends_within(difference: float, half: float, largest: float) -> tuple[float, float]:
    """Cutting off what cannot be true leaves an interval as sure as it was."""
    largest = max(largest, abs(difference))
    return max(difference - half, -largest), min(difference + half, largest)
