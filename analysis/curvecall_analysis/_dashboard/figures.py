"""The live page's groups, table and intervals, from the same code as the report's."""

from typing import TypedDict

from .._look.arms import look
from .._look.titles import title_of
from .._metrics.arm import ArmResults
from .._metrics.declarations import figure_of, metric_named
from .._metrics.focus import focus_of
from .._metrics.metric import Metric
from .._report.sentences import sentence
from .._stats.comparisons import Comparison
from .._stats.estimates import estimate
from .._stats.groups import Group
from .._text import format_bound
from .traces import CHARTS

Json = dict[str, object]  # which only the page's script reads

_HEADINGS = {
    "typical_delay_ms": "Typical delay",
    "typical_added_delay_ms": "Typical added delay",
    "delay_mean_ms": "Mean delay",
    "jitter_ms": "Jitter",
    "loss_pct": "Loss",
    "network_mean_ms": "Network delay",
    "link_jitter_ms": "Link jitter",
    "handshake_ms": "Mean handshake",
    "handshake_p50_ms": "Median handshake",
    "handshake_failed_pct": "Failed",
}


class Difference(TypedDict):
    arm: str  # its label
    baseline: str  # its name
    metric: str
    unit: str
    verdict: str | None
    sentence: str
    steps: list[tuple[int, float, float | None, float | None]]  # repeats, difference, low, high


def shown_group(group: Group) -> Json:
    return {
        "title": title_of(group),
        "call": figure_of(group.members[0].results, "call"),  # as in summary.csv
        "charts": [CHARTS[key] for key in focus_of(group.setup).live if key in CHARTS],
        "arms": [
            {"label": member.results.label, "name": member.name, "color": look(member.number).color}
            for member in group.members
        ],
    }


def arm_figures(arm: ArmResults, sequential: bool) -> Json:
    figures = [_figure(metric_named(key), arm, sequential) for key in focus_of(arm.setup).live]
    return {"trials": arm.outcome.counted, "marks": arm.marks, "figures": figures}


def _figure(metric: Metric, arm: ArmResults, sequential: bool) -> Json:
    heading = _HEADINGS[metric.key]
    if not (found := estimate(metric, arm, sequential)):
        return {"heading": heading, "value": "\N{EN DASH}", "doubts": []}
    unit = metric.unit
    ends = dict.fromkeys(f"{end:.{unit.decimals}f}" for end in found.ends or ())
    # Trials that all lost nothing have no scatter, which does not make the figure certain.
    doubts = [" to ".join(ends)] if len(ends) > 1 else []
    spans_clocks = unit.one_way or not metric.value.needs_media  # a handshake ends at either end
    if spans_clocks and unit.per_ms and arm.clock_bound_ms:
        doubts.append(f"clocks {format_bound(arm.clock_bound_ms)}")
    value = f"{found.value:.{unit.decimals}f} {unit.symbol}".replace(" %", "%")
    return {"heading": heading, "value": value, "doubts": doubts}


def difference_of(c: Comparison) -> Difference:
    """It has one step, the present one."""
    assert c.difference is not None
    low, high = c.ends or (None, None)
    return Difference(
        arm=c.candidate.results.label,
        baseline=c.group.baseline.name,
        metric=c.rules.name,
        unit=c.unit,
        verdict=c.verdict,
        sentence=sentence(c),
        steps=[(c.pairs, c.difference, low, high)],
    )
