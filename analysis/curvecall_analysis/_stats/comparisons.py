"""comparisons.csv: each arm against the baseline of its media and link."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from .._metrics.declarations import METRICS
from .._metrics.experiment import ExperimentResults
from .._metrics.metric import Compared, Metric
from .._metrics.outcome import OVERLOADS
from ..sheet import Sheet
from .groups import Group, Member, protection_of
from .paired import Interval, Level, Verdict, narrowed, paired_interval
from .unit_pairs import by_unit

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
    def verdict(self) -> Verdict | None:
        return self.interval.verdict if self.interval else None

    @property
    def has_winner(self) -> bool:
        return bool(self.interval and self.interval.has_winner)

    @property
    def ends(self) -> tuple[float, float] | None:
        return (self.interval.low, self.interval.high) if self.interval else None

    @property
    def detectable(self) -> float | None:
        """None if the run could have shown no difference that the metric's scale has room for."""
        found, largest = self.interval, self.metric.unit.largest_difference
        return found.detectable if found and found.detectable <= largest else None

    @cached_property
    def network_is_noisy(self) -> bool:
        return self.group.network_is_noisy(self.candidate)

    @property
    def is_void(self) -> bool:
        return _is_void(self.metric, self.candidate, self.group.baseline)

    @property
    def is_unlike(self) -> bool:
        return not _are_measured_alike(self.metric, self.candidate, self.group.baseline)

    @property
    def is_control(self) -> bool:
        """Whether the two are one arm, run twice. Not so if another arm became the baseline."""
        ours, theirs = (m.results.setup.arm for m in (self.candidate, self.group.baseline))
        return ours.control and protection_of(ours) == protection_of(theirs)


def compare(
    groups: Sequence[Group], results: ExperimentResults, metrics: Sequence[Metric] = METRICS
) -> list[Comparison]:
    paired = [
        (metric, rules, group, candidate, block_differences(metric, candidate, group.baseline))
        for group in groups
        for candidate in group.candidates
        for metric, rules in _compared_in(group, metrics)
        if rules.headline or _are_measured_alike(metric, candidate, group.baseline)
    ]
    tested = Counter(metric for metric, *_, differences in paired if len(differences) > 1)
    comparisons = []
    for metric, rules, group, candidate, differences in paired:
        margin = metric.unit.margin(results.margin_ms)
        level, interval = Level(tested[metric], results.sequential), None
        if len(differences) > 1:
            step, largest = metric.step(candidate.results), metric.unit.largest_difference
            interval = paired_interval(differences, level, margin, step, largest)
            blocks = group.blocks_with(candidate)
            if rules.link_noise and len(blocks) == len(differences):
                proxy = by_unit(metric, blocks)
                interval = narrowed(interval, proxy, level, margin) if proxy else interval
        mean, pairs = fmean(differences) if differences else None, len(differences)
        comparisons.append(
            Comparison(metric, rules, group, candidate, pairs, mean, interval, level, margin)
        )
    return comparisons


def by_candidate(comparisons: Sequence[Comparison]) -> list[dict[str, Comparison]]:
    """For each candidate, its comparisons by their metric's key."""
    found: dict[str, dict[str, Comparison]] = {}
    for each in comparisons:
        found.setdefault(each.candidate.results.label, {})[each.metric.key] = each
    return list(found.values())


def quoted_time(by_metric: Mapping[str, Comparison]) -> Comparison | None:
    """The one that a candidate's answer opens with. None if it has no time to compare."""
    for key in ("handshake_ms", "network_mean_ms"):  # without media, and beside commands
        if (only := by_metric.get(key)) and only.rules.leads:
            return only
    # The mean stands in if no frame was complete.
    whole = by_metric.get("typical_delay_ms") or by_metric.get("delay_mean_ms")
    if not whole or whole.is_void:
        return None
    # Added delay stands in where the network's noise hides a difference of its size.
    added = by_metric.get("typical_added_delay_ms")
    if not added or not added.interval or not whole.interval:
        return whole
    is_hidden = whole.interval.low <= added.interval.difference <= whole.interval.high
    shows_more = added.interval.has_winner and not whole.interval.has_winner
    return added if is_hidden and (whole.network_is_noisy or shows_more) else whole


def leading(comparisons: Sequence[Comparison]) -> list[Comparison]:
    """Those that the answer quotes: each candidate's time, and its jitter."""
    return [
        each
        for own in by_candidate(comparisons)
        if (time := quoted_time(own))
        for each in (time, own.get("typical_jitter_ms"))
        if each
    ]


def comparison_sheet(comparisons: Sequence[Comparison]) -> Sheet:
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
    return Sheet.of(_COLUMNS, rows)


def _compared_in(group: Group, metrics: Sequence[Metric]) -> list[tuple[Metric, Compared]]:
    found = [
        (metric, rules)
        for metric in metrics
        if (rules := metric.role(group.setup).compared)
        and any(metric.of_trials(member.results) for member in group.members)
    ]
    return sorted(found, key=lambda pair: pair[1].place)


def _are_measured_alike(metric: Metric, *members: Member) -> bool:
    """The link times a program's packets, but our own ends time theirs at their sockets."""
    setups = [member.results.setup for member in members]
    outside = [bool(each.arm.commands) for each in setups]
    if not all(each.arm.in_java for each in setups) and not all(map(metric.applies_to, setups)):
        return False
    return len(set(outside)) == 1 or not metric.unit.per_ms


def _is_void(metric: Metric, *members: Member) -> bool:
    """A figure that depends on the call's length says nothing about the arms."""
    return any(metric.spoiler(member.results, among=OVERLOADS) for member in members)


def block_differences(metric: Metric, candidate: Member, baseline: Member) -> list[float]:
    """Of the trials' own figures, for each block in which both arms have one."""
    is_blank = any(metric.of_arm(member.results) is None for member in (candidate, baseline))
    is_unlike = not _are_measured_alike(metric, candidate, baseline)
    if is_blank or is_unlike or _is_void(metric, candidate, baseline):
        return []
    theirs = {trial.source.block: metric.of_trial(trial) for trial in baseline.results.counted}
    return [
        ours - other
        for trial in candidate.results.counted
        if trial.source.block
        and (ours := metric.of_trial(trial)) is not None
        and (other := theirs.get(trial.source.block)) is not None
    ]
