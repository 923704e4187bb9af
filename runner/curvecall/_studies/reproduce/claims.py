"""A claim, and the rules that turn a measurement into its verdict."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal, NamedTuple

from ..bench.measure import error_of

Verdict = Literal["confirmed", "not confirmed", "inconclusive"]
Value = float | str | Sequence[float]

RATIO = "ratio"
_OUTSIDE = "The published figure lies outside our interval."


@dataclass(frozen=True)
class Claim:
    source: str  # the table or figure, and our set-up: claims are grouped by it
    claim: str
    published: Value
    measured: Value | None
    verdict: Verdict
    rule: str
    unit: str = ""
    interval: tuple[float, float] | None = None
    note: str = ""
    report: str | None = None  # of the calls behind it, relative to the output folder


class Estimate(NamedTuple):
    value: float
    interval: tuple[float, float] | None = None  # None from a single sample
    note: str = ""


class Range(NamedTuple):
    """Where the true value lies if the claim holds."""

    low: float = -math.inf
    high: float = math.inf

    def judge(self, interval: tuple[float, float] | None) -> Verdict:
        if interval is None:
            return "inconclusive"
        low, high = interval
        if self.low < low and high < self.high:
            return "confirmed"
        return "not confirmed" if high < self.low or low > self.high else "inconclusive"

    def __str__(self) -> str:
        if self.low == -math.inf:
            return f"below {self.high:.3g}"
        if self.high == math.inf:
            return f"above {self.low:.3g}"
        return f"between {self.low:.3g} and {self.high:.3g}"


LESS = Range(high=1)
MORE = Range(low=1)
SAME = Range(1 / 1.1, 1.1)


def about(ratio: float) -> Range:
    """A wide range, since the size of a ratio varies with the machine and the language."""
    return Range(ratio / 1.25, ratio * 1.25)


def mean_ratio(ratios: Sequence[float], note: str = "") -> Estimate:
    """The geometric mean of independent samples, with Student's 95% interval."""
    logs = [math.log(ratio) for ratio in ratios]
    mean = fmean(logs)
    if len(logs) < 2:
        return Estimate(math.exp(mean), None, note)
    half = error_of([logs])
    return Estimate(math.exp(mean), (math.exp(mean - half), math.exp(mean + half)), note)


def estimated(
    source: str, claim: str, published: Value, found: Estimate, holds: Range, unit: str = RATIO
) -> Claim:
    verdict, rule = holds.judge(found.interval), f"the interval lies {holds}"
    note = found.note
    # An interval too wide for a verdict may still exclude the published figure.
    if verdict == "inconclusive" and found.interval and isinstance(published, float | int):
        low, high = found.interval
        if not low <= published <= high:
            note = f"{note.removesuffix('.')}. {_OUTSIDE}" if note else _OUTSIDE
    return Claim(source, claim, published, found.value, verdict, rule, unit, found.interval, note)


def exact(source: str, claim: str, published: Value, measured: Value, unit: str = "") -> Claim:
    verdict: Verdict = "confirmed" if measured == published else "not confirmed"
    return Claim(source, claim, published, measured, verdict, "the two are equal", unit)


def unmeasured(source: str, claim: str, published: Value, why: str) -> Claim:
    return Claim(source, claim, published, None, "inconclusive", "not measured", note=why)
