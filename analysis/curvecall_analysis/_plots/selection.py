"""Which arms the plots show, under what names, and how wide."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from .._errors import ResultsError
from .._look.drawings import WIDTH_IN, Drawings
from .._look.titles import title_of
from .._stats.groups import Group, Member
from .._text import one_line

_NARROWEST_IN, _WIDEST_IN = 2.5, 20
_COLUMN_IN = 3.5  # of a paper


@dataclass(frozen=True)
class PlotOptions:
    """As the user typed them."""

    only: Sequence[str] = ()
    labels: Sequence[str] = ()  # each NAME=TEXT
    width_in: float | None = None


@dataclass(frozen=True)
class PlotSelection:
    width_in: float
    sweep_width_in: float
    hidden: frozenset[str]  # arms' labels
    renamed: dict[str, str]  # by arm's label

    def name(self, member: Member) -> str:
        return self.renamed.get(member.results.label, member.name)

    def shown(self, group: Group) -> list[Member]:
        return [
            replace(member, name=self.name(member))
            for member in group.measured
            if member.results.label not in self.hidden
        ]


@dataclass(frozen=True)
class Plot:
    """A plot's file, and its place in the report."""

    png: Path
    topic: str  # the part of the report that shows it
    rank: int  # a full report drops the highest first
    title: str
    caption: str
    drawings: Drawings | None = None  # once it is saved


def select_plots(groups: Sequence[Group], options: PlotOptions) -> PlotSelection:
    width_in = WIDTH_IN if options.width_in is None else options.width_in
    if not _NARROWEST_IN <= width_in <= _WIDEST_IN:
        raise ResultsError(
            f"--width is in inches, from {_NARROWEST_IN} to {_WIDEST_IN}, not {width_in:g}"
        )
    members = [member for group in groups for member in group.members]
    wanted = {
        label
        for entry in options.only
        for name in ([entry] if _find(entry, members) else entry.split(","))
        for label in _require(name, members, "--only")
    }
    every = {member.results.label for member in members}
    renamed: dict[str, str] = {}
    for entry in options.labels:
        renamed |= _renaming(entry, members)
    hidden = frozenset(every - wanted if wanted else ())
    selection = PlotSelection(width_in, options.width_in or _COLUMN_IN, hidden, renamed)
    for group in groups:
        shown = [member.name for member in selection.shown(group)]
        if twice := [name for name in renamed.values() if shown.count(name) > 1]:
            raise ResultsError(f"--label would call two arms of {title_of(group)} {twice[0]!r}")
    return selection


def _find(name: str, members: Sequence[Member]) -> list[str]:
    """The arms with this label or legend name; failing that, this curve, suite or engine."""
    wanted = name.strip().casefold()
    exact = [m for m in members if wanted in map(str.casefold, (m.results.label, m.name))]
    loose = [m for m in members if wanted in map(str.casefold, _aliases(m))]
    return [member.results.label for member in exact or loose]


def _require(name: str, members: Sequence[Member], flag: str) -> list[str]:
    if found := _find(name, members):
        return found
    valid = [n for m in members for n in (m.name, *_aliases(m))]
    listed = ", ".join(dict.fromkeys([*valid, *(member.results.label for member in members)]))
    raise ResultsError(one_line(f"{flag} names no arm: {name!r}. Valid: {listed}"))


def _aliases(member: Member) -> list[str]:
    arm = member.results.setup.arm
    aliases = [arm.curve, arm.suite, arm.engine] if arm.chosen_curve else [arm.suite]
    return [*aliases, arm.point.key] if arm.point else aliases


def _renaming(entry: str, members: Sequence[Member]) -> dict[str, str]:
    """A suite's options hold equals signs too, so the longest name that exists wins."""
    splits = [(entry[:at], entry[at + 1 :]) for at, char in enumerate(entry) if char == "="]
    known = [split for split in splits if _find(split[0], members)]
    name, text = known[-1] if known else splits[0] if splits else (entry, "")
    if not text.strip():
        raise ResultsError(f"--label takes NAME=TEXT, not {entry!r}")
    return dict.fromkeys(_require(name, members, "--label"), text.strip())
