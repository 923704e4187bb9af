"""The comparisons, arranged for the report's table of verdicts."""

from collections.abc import Sequence
from dataclasses import dataclass

from .._look.tables import Heading
from .._metrics.outcome import GAPS, Trouble
from .._stats.comparisons import Comparison, by_candidate
from .._stats.groups import Group, Member
from .._text import plain
from ..format.settings import MOST_REPEATS
from .sentences import amount
from .tables import NO_FIGURE, is_shown


@dataclass(frozen=True)
class Difference:
    """A comparison, as the cells of a table."""

    comparison: Comparison
    size: str
    interval: str  # or why there is none
    detectable: str
    repeats_needed: str

    @property
    def heading(self) -> Heading:
        name = self.comparison.rules.name
        return Heading(name[0].upper() + name[1:], self.comparison.unit)


@dataclass(frozen=True)
class Candidate:
    member: Member
    differences: list[Difference]  # the leading ones first

    @property
    def leading(self) -> dict[Heading, Difference]:
        return {each.heading: each for each in self.differences if each.comparison.rules.leads}

    @property
    def other_wins(self) -> list[Difference]:
        others = (each for each in self.differences if not each.comparison.rules.leads)
        return [each for each in others if each.comparison.has_winner]


@dataclass(frozen=True)
class VerdictSection:
    why_none: str  # empty if there is a verdict
    candidates: list[Candidate]
    control_differs: list[str]  # the metrics on which the baseline beat or lost to itself

    @property
    def is_tested(self) -> bool:
        return any(each.comparison.interval for c in self.candidates for each in c.differences)


def verdict_section(group: Group, own: Sequence[Comparison]) -> VerdictSection:
    own = [each for each in own if is_shown(each.metric, group)]
    own.sort(key=lambda each: not each.rules.leads)
    candidates = [
        Candidate(every[0].candidate, [_difference(each) for each in every])
        for every in (list(by_metric.values()) for by_metric in by_candidate(own))
    ]
    controls = (each for each in own if each.rules.headline and each.is_control)
    differs = [each.rules.name for each in controls if each.has_winner]
    return VerdictSection(why_none(group, own), candidates, differs)


def leading_headings(sections: Sequence[VerdictSection]) -> list[Heading]:
    candidates = (each for section in sections for each in section.candidates)
    return list(dict.fromkeys(heading for each in candidates for heading in each.leading))


def _difference(c: Comparison) -> Difference:
    found = c.interval
    if c.difference is None:
        return Difference(c, NO_FIGURE, _why_no_difference(c), NO_FIGURE, NO_FIGURE)
    if not found:
        size = amount(c.difference, c.difference / 10, signed=True)
        return Difference(c, size, "one repeat", NO_FIGURE, NO_FIGURE)
    if found.exact:
        sign = "+" if c.difference > 0 else "\N{MINUS SIGN}" if c.difference else ""
        size = plain(abs(c.difference), decimals=1 if abs(c.difference) >= 10 else 3)
        return Difference(c, sign + size, "exactly", "any", NO_FIGURE)
    # An end near zero needs its own digits, or an interval that excludes zero would print as 0.
    scale = min(found.half, 10 * min(abs(found.low), abs(found.high))) or found.half
    size, low, high = (amount(each, scale, True) for each in (c.difference, found.low, found.high))
    detectable = "none" if c.detectable is None else amount(c.detectable, c.detectable)
    needed = f"{found.repeats_needed:,}" if found.repeats_needed else f"over {MOST_REPEATS:,}"
    needed = needed if found.verdict == "inconclusive" else NO_FIGURE
    return Difference(c, size, f"{low} to {high}", detectable, needed)


def _why_no_difference(c: Comparison) -> str:
    if c.is_void:
        return "depends on the call's length"
    return "not measured alike" if c.is_unlike else "no block has both"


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
        return "Too many trials failed or are missing: a verdict needs two repeats of both arms."
    if any(each.pairs for each in comparisons):
        return (
            "One repeat shows what happened once, but cannot tell a difference from noise. "
            "A verdict needs --repeats 2 at the least."
        )
    return (
        "No two arms share a block, so there is no verdict. Only trials of the same run are paired."
    )
