"""Which arms the plots show, and how wide."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .._errors import ResultsError
from .._look.drawings import WIDTH_IN, Drawings
from .._look.naming import labels_named, require_named
from .._stats.groups import Group, Member

_NARROWEST_IN, _WIDEST_IN = 2.5, 20
_COLUMN_IN = 3.5  # of a paper


@dataclass(frozen=True)
class PlotOptions:
    """As the user typed them."""

    only: Sequence[str] = ()
    width_in: float | None = None


@dataclass(frozen=True)
class PlotSelection:
    width_in: float
    sweep_width_in: float
    hidden: frozenset[str]  # arms' labels

    def shown(self, group: Group) -> list[Member]:
        return [member for member in group.measured if member.results.label not in self.hidden]


@dataclass(frozen=True)
class Plot:
    """A plot's file, and its place in the report."""

    png: Path
    rank: int  # a full report drops the highest first
    title: str
    caption: str
    in_sight: bool = True  # or else folded away, and then not laid out again for a phone
    drawings: Drawings | None = None  # once it is saved


@dataclass(frozen=True)
class Drawn:
    """The plots of an analysis."""

    first: Plot | None = None  # beside the answer
    sweeps: list[tuple[str, list[Plot]]] = field(default_factory=list)  # each with its title
    by_group: dict[Group, list[Plot]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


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
        for name in ([entry] if labels_named(entry, members) else entry.split(","))
        for label in require_named(name, members, "--only")
    }
    every = {member.results.label for member in members}
    hidden = frozenset(every - wanted if wanted else ())
    return PlotSelection(width_in, options.width_in or _COLUMN_IN, hidden)
