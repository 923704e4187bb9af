"""Draws all the plots of an analysis."""

from collections.abc import Sequence
from pathlib import Path

from .._look.titles import place_in_words, title_of
from .._metrics.experiment import ExperimentResults
from .._stats.comparisons import Comparison
from .._stats.groups import Group
from .._stats.sweeps import Sweep
from .fonts import fonts_for
from .kinds import charts_of
from .overview import overview_of
from .saving import save_plots
from .selection import Drawn, PlotSelection
from .sweep_plots import sweep_charts


def draw_all(
    results: ExperimentResults,
    groups: Sequence[Group],
    sweeps: Sequence[Sweep],
    comparisons: Sequence[Comparison],
    selection: PlotSelection,
    folder: Path,
) -> Drawn:
    """A sweep's points get plots of their own only if one point alone is shown."""
    points = {group.point for group in groups if selection.shown(group)} - {None}
    of_groups = {
        group: charts_of(group, own, results.playout_ms, selection, folder)
        for group in groups
        if not group.point or len(points) == 1
        for own in [[each for each in comparisons if each.group is group]]
    }
    overview = overview_of(groups, results.sequential, selection, folder)
    of_sweeps = [sweep_charts(sweep, selection, folder) for sweep in sweeps]
    names = (member.name for group in groups for member in selection.shown(group))
    fonts = fonts_for("".join([*names, *map(title_of, groups)]))
    wide = overview | {plot: chart for own in of_groups.values() for plot, chart in own.items()}
    narrow = {plot: chart for own in of_sweeps for plot, chart in own.items()}
    saved = save_plots(wide, selection.width_in, fonts.families, has_wide=True)
    saved |= save_plots(narrow, selection.sweep_width_in, fonts.families, has_wide=False)
    first = next((saved[plot] for plot in (*overview, *narrow) if plot in saved), None)
    return Drawn(
        first,
        [
            (place_in_words(sweep.groups[0]), [saved[p] for p in own if saved[p] is not first])
            for sweep, own in zip(sweeps, of_sweeps, strict=True)
        ],
        {group: [saved[p] for p in own if p in saved] for group, own in of_groups.items()},
        list(filter(None, [fonts.lack])),
    )
