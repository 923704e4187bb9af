"""The arms in order of the delay that they add, for a run with many."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from .._grouping import grouped
from .._look.titles import media_in_words, place_in_words
from .._metrics.declarations import metric_named
from .._metrics.metric import Metric
from .._stats.groups import Group, Member
from .._stats.paired import Level, paired_interval
from .._text import listed, listed_briefly
from .tables import Column, Table, table_of

_FEWEST_ARMS = 3  # the answer itself says which of two is cheaper
_TIME = metric_named("typical_added_delay_ms")
_BYTES = metric_named("overhead_bytes")


@dataclass(frozen=True)
class Ranking:
    """Of one medium, over all its links."""

    medium: str
    cheapest: str  # a sentence
    table: Table


def rankings(groups: Sequence[Group], sequential: bool) -> Iterator[Ranking]:
    """A sweep has none, as its points may differ in what a packet costs."""
    # A browser's added delay holds its pacer's wait, so it is ranked only among browsers.
    ours = [alike for g in groups if (alike := g.in_java or g.ours) and not g.point]
    by_medium = grouped(((g.place._replace(link=""), g.media), g) for g in ours)
    for own in by_medium.values():
        members = sorted(_pooled(own), key=lambda member: _figure(_TIME, member))
        sealing = [member for member in members if member.results.setup.arm.encrypts]
        if len(members) >= _FEWEST_ARMS and len(sealing) > 1:
            columns = [Column("Typical added delay", _TIME), Column("Overhead", _BYTES)]
            title = listed(map(place_in_words, own))
            yield Ranking(
                media_in_words(own[0]),
                _cheapest(sealing, sequential),
                table_of(title, columns, members),
            )


def _pooled(groups: Sequence[Group]) -> list[Member]:
    pooled: dict[str, Member] = {}
    for member in (member for group in groups for member in group.measured):
        if member.results.setup.arm.control or _TIME.of_arm(member.results) is None:
            continue
        if known := pooled.get(member.name):
            trials = [*known.results.trials, *member.results.trials]
            member = replace(known, results=replace(known.results, trials=trials))
        pooled[member.name] = member
    return list(pooled.values())


def _cheapest(members: Sequence[Member], sequential: bool) -> str:
    """Takes them in order of time."""
    (quickest, *others), fewest = members, min(_figure(_BYTES, member) for member in members)
    # The figures chose the quickest, so any two of the arms might have been compared.
    level = Level(len(members) * len(others) // 2, sequential)
    rivals = [other.name for other in others if not _is_slower(other, quickest, level)]
    doubt = f", though this run cannot tell it from {listed_briefly(rivals)}" if rivals else ""
    smallest = (m.results.marked(m.name) for m in members if _figure(_BYTES, m) == fewest)
    return (
        f"{quickest.results.marked(quickest.name)} had the least typical added delay "
        f"({_figure(_TIME, quickest):,.3f} ms){doubt}. "
        f"The fewest bytes, {fewest:,.0f}, were added by {listed_briefly(smallest)}."
    )


def _is_slower(member: Member, quickest: Member, level: Level) -> bool:
    """A repeat's calls on several links share their processes, so they count as one."""
    ours, theirs = _by_repeat(member), _by_repeat(quickest)
    differences = [fmean(ours[each]) - fmean(theirs[each]) for each in ours.keys() & theirs.keys()]
    return len(differences) > 1 and paired_interval(differences, level, None).verdict == "higher"


def _by_repeat(member: Member) -> dict[object, list[float]]:
    return grouped(
        ((trial.source.client_logs.parent, trial.source.record.repeat), time_ms)
        for trial in member.results.trials
        if trial.source.block and (time_ms := _TIME.of_trial(trial)) is not None
    )


def _figure(metric: Metric, member: Member) -> float:
    return float(metric.of_arm(member.results) or 0)
