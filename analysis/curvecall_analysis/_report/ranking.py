"""The arms in order of what a packet costs them, for a run with many."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from .._metrics.declarations import US, metric_named
from .._metrics.metric import Metric, mean
from .._stats.groups import Group, Member
from .._text import listed
from .tables import Column, Table, table_of

_FEWEST_ARMS = 3  # the answer itself says which of two is cheaper
_TIME = Metric("seal_and_open_us", mean(lambda s: s.seal_mean_us + (s.open_mean_us or 0)), unit=US)
_BYTES = metric_named("overhead_bytes")


@dataclass(frozen=True)
class Ranking:
    """Of one medium, over all its links."""

    medium: str
    cheapest: str  # a sentence
    table: Table


def rankings(groups: Sequence[Group]) -> Iterator[Ranking]:
    """A sweep has none, as its points may differ in what a packet costs."""
    by_medium: dict[tuple[object, ...], list[Group]] = {}
    for group in groups:
        if not group.point and group.call != "setup-only":
            setup = group.members[0].results.setup
            key = group.media_name, group.media, group.call, setup.parties, setup.processor
            by_medium.setdefault(key, []).append(group)
    for own in by_medium.values():
        members = sorted(_pooled(own), key=lambda member: _figure(_TIME, member))
        sealing = [member for member in members if member.results.setup.arm.encrypts]
        if len(members) >= _FEWEST_ARMS and len(sealing) > 1:
            columns = [Column("Seal and open", _TIME), Column("Overhead", _BYTES)]
            title = listed(group.place for group in own)
            yield Ranking(
                own[0].media_in_words, _cheapest(sealing), table_of(title, columns, members)
            )


def _pooled(groups: Sequence[Group]) -> list[Member]:
    pooled: dict[str, Member] = {}
    for member in (member for group in groups for member in group.measured):
        if known := pooled.get(member.name):
            trials = [*known.results.trials, *member.results.trials]
            member = replace(known, results=replace(known.results, trials=trials))
        pooled[member.name] = member
    return list(pooled.values())


def _cheapest(members: Sequence[Member]) -> str:
    """Takes them in order of time."""
    quickest, fewest = members[0], min(_figure(_BYTES, member) for member in members)
    name = quickest.results.marked(quickest.name)
    smallest = [m.results.marked(m.name) for m in members if _figure(_BYTES, m) == fewest]
    who = "" if smallest == [name] else f"{listed(smallest)} "
    return (
        f"{name} took the least time for a packet ({_figure(_TIME, quickest):,.1f} µs), and "
        f"{who}added the fewest bytes ({fewest:,.0f})."
    )


def _figure(metric: Metric, member: Member) -> float:
    return float(metric.of_arm(member.results) or 0)
