"""A group's comparisons, arranged for the report's verdicts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from .._look.tables import Heading
from .._metrics.outcome import GAPS, Trouble
from .._stats.comparisons import Comparison
from .._stats.groups import Group, Member
from .sentences import amount
from .tables import NO_FIGURE, is_shown


@dataclass(frozen=True)
class Candidate:
    member: Member
    headline: list[Comparison]
    definite: list[Comparison]  # on other metrics, with a winner
    others: list[Comparison]


@dataclass(frozen=True)
class Resolution:
    """How finely the run measured one metric."""

    first: Comparison  # of those on the metric
    detectable: str
    noise_floor: str


@dataclass(frozen=True)
class VerdictSection:
    why_none: str  # empty if there is a verdict
    candidates: list[Candidate]
    resolutions: list[Resolution]
    has_control: bool
    control_differs: list[str]  # the metrics on which the baseline beat or lost to itself

    @property
    def headings(self) -> list[Heading]:
        """Of a table of the headline verdicts."""
        first = self.candidates[0].headline
        return [Heading("Arm"), *(Heading(c.rules.name.capitalize(), c.unit) for c in first)]


def verdict_section(group: Group, own: Sequence[Comparison]) -> VerdictSection:
    own = [each for each in own if is_shown(each.metric, group)]
    own.sort(key=lambda each: not each.rules.leads)
    candidates = {
        member.results.label: Candidate(member, [], [], []) for member in group.candidates
    }
    for each in own:
        candidate = candidates[each.candidate.results.label]
        lesser = candidate.definite if each.has_winner else candidate.others
        (candidate.headline if each.rules.headline else lesser).append(each)
    tested = [each for each in own if each.rules.headline and each.interval]
    controls = [each for each in tested if each.is_control]
    return VerdictSection(
        why_none(group, own),
        list(candidates.values()) if own else [],
        [
            _resolution([each for each in tested if each.metric is metric])
            for metric in dict.fromkeys(each.metric for each in tested)
        ],
        has_control=bool(controls),
        control_differs=[each.rules.name for each in controls if each.has_winner],
    )


def signed_difference(comparison: Comparison) -> str:
    if (difference := comparison.difference) is None:
        return NO_FIGURE
    noise = found.half if (found := comparison.interval) else 0
    scale = min(noise, 10 * abs(difference)) or difference / 10  # so that it never prints as 0
    return amount(difference, scale, signed=True)


def why_none(group: Group, comparisons: Sequence[Comparison]) -> str:
    outcomes = [member.results.outcome for member in group.members]
    if not any(each.planned for each in outcomes):
        return "These arms are in other shards."
    if not any(each.count(Trouble.FAILED) or each.counted for each in outcomes):
        return "No trial of these arms has run to its end."
    if not any(each.counted for each in outcomes):
        return "No trial of these arms gave usable results."
    if len(group.members) == 1:
        return (
            "One arm has nothing to be compared with, so the figures only describe its calls. "
            "Add a curve, a suite or --control for a verdict."
        )
    if any(each.interval for each in comparisons):
        return ""
    if len(counted := [member for member in group.members if member.results.counted]) == 1:
        return f"Only {counted[0].name} has a usable trial, so there is no verdict."
    if any(each.count(*GAPS) for each in outcomes):
        return (
            "Too many trials are in no figure: a verdict needs two repeats with both arms usable."
        )
    if any(each.pairs for each in comparisons):
        return (
            "One repeat shows what happened once, but cannot tell a difference from noise. "
            "A verdict needs --repeats 2 at the least."
        )
    return (
        "No two arms share a block, so there is no verdict. Only trials of the same run are paired."
    )


def _resolution(comparisons: Sequence[Comparison]) -> Resolution:
    sizes = [math.inf if each.detectable is None else each.detectable for each in comparisons]
    floors = []
    for found in (each.interval for each in comparisons if each.is_control and each.interval):
        shown = partial(amount, scale=found.half, signed=True)
        floors.append(f"{shown(found.difference)} ({shown(found.low)} to {shown(found.high)})")
    words = {0: "any (exact)", math.inf: "none on its scale"}
    ends = dict.fromkeys(words.get(size) or amount(size, size) for size in (min(sizes), max(sizes)))
    return Resolution(comparisons[0], " to ".join(ends), "; ".join(floors) or NO_FIGURE)
