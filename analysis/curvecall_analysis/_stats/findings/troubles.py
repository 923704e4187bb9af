"""The bad news of a run: calls that were ruined, never measured, overloaded or poor."""

from collections.abc import Iterator, Sequence

from ..._metrics.outcome import GAPS, RUINS, Trouble
from ..estimates import Estimate, Limit, deciding_estimate
from ..good_call import limits_of
from ..groups import Group
from .record import Case, Finding, Kind

TROUBLES = {
    Kind.RUINED: RUINS,
    Kind.INCOMPLETE: GAPS,
    Kind.SATURATED: frozenset({Trouble.SATURATED}),
    Kind.OVERFILLED: frozenset({Trouble.OVERFILLED}),
    Kind.HOST_BOUND: frozenset({Trouble.HOST_BOUND}),
}


def trouble_findings(groups: Sequence[Group]) -> Iterator[Finding]:
    """Each figure is a count of trials. A sweep looks for trouble, and its break tells of it."""
    for kind, troubles in TROUBLES.items():
        cases = [
            Case(group, member, Estimate(count, None))
            for group in groups
            if not group.point or kind is Kind.INCOMPLETE
            for member in group.members
            if (count := member.results.outcome.count(*troubles))
        ]
        if cases:
            yield Finding(kind, cases)


def poor_findings(groups: Sequence[Group], sequential: bool) -> Iterator[Finding]:
    """One for each limit of a good call. An arm is named for the first that it breaks."""
    poor: dict[Limit, list[Case]] = {}
    for group in (group for group in groups if not group.point):
        limits = limits_of([group])
        for member in group.measured:
            arm = member.results
            if arm.outcome.ruined == arm.outcome.counted:
                continue
            for limit in limits:
                found = deciding_estimate(limit, arm, sequential)
                if found and not limit.is_kept(found):
                    poor.setdefault(limit, []).append(Case(group, member, found))
                    break
    for limit, cases in poor.items():
        cases.sort(key=lambda case: limit.slack(case.figure))
        yield Finding(Kind.POOR, cases, limit.metric)
