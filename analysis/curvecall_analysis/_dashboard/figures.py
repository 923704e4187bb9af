"""The live page's groups, table and intervals, from the same code as the report's."""

from typing import TypedDict

from .._metrics.arm import ArmResults
from .._metrics.declarations import metric_named
from .._metrics.metric import Metric
from .._report.sentences import sentence
from .._stats.comparisons import Comparison
from .._stats.estimates import estimate
from .._stats.groups import Group
from .._text import format_bound
from ..format.settings import CallKind
from .traces import HANDSHAKE_CHARTS, STREAM_CHARTS, Chart

_STREAM_COLUMNS = {
    "typical_delay_ms": "Typical delay",
    "typical_added_delay_ms": "Typical added delay",
    "delay_mean_ms": "Mean delay",
    "jitter_ms": "Jitter",
    "loss_pct": "Loss",
}
_HANDSHAKE_COLUMNS = {
    "handshake_ms": "Mean handshake",
    "handshake_p50_ms": "Median handshake",
    "handshake_failed_pct": "Failed",
}


class ShownArm(TypedDict):
    label: str
    name: str
    color: str


class ShownGroup(TypedDict):
    title: str
    call: CallKind
    charts: list[Chart]
    arms: list[ShownArm]


class Figure(TypedDict):
    heading: str
    value: str
    doubts: list[str]  # its interval, and the clocks' error


class ArmFigures(TypedDict):
    trials: int
    marks: list[str]
    figures: list[Figure]


class Difference(TypedDict):
    arm: str  # its label
    baseline: str  # its name
    metric: str
    unit: str
    verdict: str | None
    sentence: str
    steps: list[tuple[int, float, float | None, float | None]]  # repeats, difference, low, high


def shown_group(group: Group) -> ShownGroup:
    return ShownGroup(
        title=group.title,
        call=group.call,
        charts=HANDSHAKE_CHARTS if group.call == "setup-only" else STREAM_CHARTS,
        arms=[
            ShownArm(label=member.results.label, name=member.name, color=member.look.color)
            for member in group.members
        ],
    )


def arm_figures(arm: ArmResults, sequential: bool) -> ArmFigures:
    columns = _HANDSHAKE_COLUMNS if arm.setup.call == "setup-only" else _STREAM_COLUMNS
    figures = [_figure(metric_named(key), name, arm, sequential) for key, name in columns.items()]
    return ArmFigures(trials=arm.outcome.counted, marks=arm.marks, figures=figures)


def _figure(metric: Metric, heading: str, arm: ArmResults, sequential: bool) -> Figure:
    if not (found := estimate(metric, arm, sequential)):
        return Figure(heading=heading, value="\N{EN DASH}", doubts=[])
    unit = metric.unit
    ends = dict.fromkeys(f"{end:.{unit.decimals}f}" for end in found.ends or ())
    # Trials that all lost nothing have no scatter, which does not make the figure certain.
    doubts = [" to ".join(ends)] if len(ends) > 1 else []
    if (unit.one_way or arm.setup.call == "setup-only") and unit.per_ms and arm.clock_bound_ms:
        doubts.append(f"clocks {format_bound(arm.clock_bound_ms)}")
    value = f"{found.value:.{unit.decimals}f} {unit.symbol}".replace(" %", "%")
    return Figure(heading=heading, value=value, doubts=doubts)


def difference_of(c: Comparison) -> Difference:
    """It has one step, the present one."""
    assert c.difference is not None
    low, high = (c.interval.low, c.interval.high) if c.interval else (None, None)
    return Difference(
        arm=c.candidate.results.label,
        baseline=c.group.baseline.name,
        metric=c.rules.name,
        unit=c.unit,
        verdict=c.interval.verdict if c.interval else None,
        sentence=sentence(c),
        steps=[(c.pairs, c.difference, low, high)],
    )
