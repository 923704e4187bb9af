"""Gathers all of a run's findings, and ranks them."""

from collections.abc import Iterator, Sequence

from ..._metrics.declarations import metric_named
from ..._metrics.metric import Metric
from ..comparisons import Comparison, leading
from ..estimates import Estimate, estimate
from ..groups import Group, Place
from ..sweeps import Sweep
from .directions import direction_findings
from .record import Case, Finding, Kind
from .troubles import poor_findings, trouble_findings


def ranked_findings(
    groups: Sequence[Group],
    comparisons: Sequence[Comparison],
    sweeps: Sequence[Sweep],
    sequential: bool,
) -> list[Finding]:
    findings = [
        *trouble_findings(groups),
        *poor_findings(groups, sequential),
        *(Finding(Kind.BREAK, _cases(sweep.groups)) for sweep in sweeps),
        *_tampering(groups),
        *_differences(comparisons),
        *_on_streams(groups, sequential),
    ]
    return sorted(findings, key=lambda finding: finding.kind)


def _cases(groups: Sequence[Group]) -> list[Case]:
    return [Case(group, member) for group in groups for member in group.members]


def _tampering(groups: Sequence[Group]) -> Iterator[Finding]:
    metric = metric_named("tampered_opened")
    cases = [
        Case(group, member, found)
        for group in groups
        for member in group.measured
        if (found := estimate(metric, member.results, sequential=False))
    ]
    if cases:
        yield Finding(Kind.TAMPERING, cases, metric)


def _differences(comparisons: Sequence[Comparison]) -> Iterator[Finding]:
    cases: dict[Metric, list[Case]] = {}
    for each in leading(comparisons):
        if each.difference is not None:
            ends = (each.interval.low, each.interval.high) if each.interval else None
            case = Case(each.group, each.candidate, Estimate(each.difference, ends))
            cases.setdefault(each.metric, []).append(case)
    for metric, own in cases.items():
        yield Finding(Kind.DIFFERENCE, own, metric)


def _on_streams(groups: Sequence[Group], sequential: bool) -> Iterator[Finding]:
    places: dict[Place, list[Group]] = {}
    for group in (group for group in groups if group.measured):
        places.setdefault(group.place, []).append(group)
    for own in places.values():
        yield from direction_findings(own, sequential)
        if own[0].is_forwarded:
            yield Finding(Kind.CONFERENCE, _cases(own))
