"""comparisons.csv: each arm against the baseline of its media and link."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import pandas as pd

from .._metrics.declarations import METRICS
from .._metrics.experiment import ExperimentResults
from .._metrics.metric import Compared, Metric
from .groups import Group, Member, protection_of
from .paired import Interval, Level, paired_interval
from .scales import largest_difference

# Users' scripts rely on these names and places: add at the end, and never rename.
_COLUMNS = {
    **dict.fromkeys(("metric", "baseline", "candidate", "media", "link"), "str"),
    **dict.fromkeys(("difference", "ci_low", "ci_high"), "Float64"),
    "verdict": "str",
    "pairs": "Int64",
    "exact": "boolean",
    "detectable": "Float64",
    "repeats_needed": "Int64",
    "comparisons": "Int64",
    "sequential": "boolean",
    "sweep": "str",
    "sweep_value": "Float64",
}


@dataclass(frozen=True)
class Comparison:
    metric: Metric
    rules: Compared
    group: Group
    candidate: Member
    pairs: int
    difference: float | None  # candidate less baseline; None without a pair
    interval: Interval | None  # None with under two pairs
    level: Level  # counts the comparisons on this metric, in the whole report
    margin: float | None  # in the metric's unit

    @property
    def unit(self) -> str:
        return self.rules.unit or self.metric.unit.symbol

    @property
    def detectable(self) -> float | None:
        """None if the run could have shown no difference that the metric's scale has room for."""
        found = self.interval
        return (
            found.detectable
            if found and found.detectable <= largest_difference(self.metric)
            else None
        )

    @property
    def is_control(self) -> bool:
        """Whether the two are one arm, run twice. Not so if another arm became the baseline."""
        ours, theirs = (m.results.setup.arm for m in (self.candidate, self.group.baseline))
        return ours.control and protection_of(ours) == protection_of(theirs)


def compare(
    groups: Sequence[Group], results: ExperimentResults, metrics: Sequence[Metric] = METRICS
) -> list[Comparison]:
    compared = [(metric, metric.compared) for metric in metrics if metric.compared]
    paired = [
        (metric, rules, group, candidate, _differences(metric, candidate, group.baseline))
        for group in groups
        for candidate in group.candidates
        for metric, rules in sorted(compared, key=lambda pair: pair[1].place)
        if (group.call == "setup-only" or not rules.setup_only)
        and any(metric.of_trial(t) is not None for m in group.members for t in m.results.trials)
    ]
    tested = Counter(metric for metric, *_, differences in paired if len(differences) > 1)
    comparisons = []
    for metric, rules, group, candidate, differences in paired:
        margin = results.margin_ms * metric.unit.per_ms if metric.unit.per_ms else None
        level, interval = Level(tested[metric], results.sequential), None
        if len(differences) > 1:
            step = max(map(metric.value.step, candidate.results.trials))
            interval = paired_interval(differences, level, margin, step, largest_difference(metric))
        mean, pairs = fmean(differences) if differences else None, len(differences)
        comparisons.append(
            Comparison(metric, rules, group, candidate, pairs, mean, interval, level, margin)
        )
    return comparisons


def comparison_frame(comparisons: Sequence[Comparison]) -> pd.DataFrame:
    rows = [
        (
            each.metric.key,
            each.group.baseline.results.label,
            each.candidate.results.label,
            each.group.media_name,
            each.group.link_name,
            each.difference,
            *((found.low, found.high, found.verdict) if (found := each.interval) else [None] * 3),
            each.pairs,
            *((found.exact, found.detectable, found.repeats_needed) if found else [None] * 3),
            each.level.comparisons if found else None,
            each.level.sequential if found else None,
            *((point.name, point.value) if (point := each.group.point) else [None] * 2),
        )
        for each in comparisons
    ]
    return pd.DataFrame(rows, columns=list(_COLUMNS), dtype=object).astype(_COLUMNS)


def _differences(metric: Metric, candidate: Member, baseline: Member) -> list[float]:
    """One for each block in which both arms have the metric."""
    if any(metric.of_arm(member.results) is None for member in (candidate, baseline)):
        return []
    by_block = {trial.source.block: trial for trial in baseline.results.trials}
    return [
        difference
        for trial in candidate.results.trials
        if trial.source.block
        and (other := by_block.get(trial.source.block))
        and (difference := metric.difference(trial, other)) is not None
    ]
