"""The report's first figure: each arm's delay and jitter, on every medium and link."""

from collections.abc import Sequence
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from .._look.arms import look
from .._look.titles import title_of
from .._metrics.declarations import metric_named
from .._metrics.focus import focus_of
from .._metrics.metric import Metric
from .._stats.estimates import Estimate, estimate
from .._stats.groups import Group, Member
from .._text import decimals_for, listed
from . import layout
from .layout import Chart, trace_of
from .saving import Charts
from .selection import Plot, PlotSelection

NAME = "overview"

_MOST_ROWS = 40
_CAPTION = (
    "Each bar is the 95% interval of one arm's own figure. The verdicts compare the arms call by "
    "call, so they can tell apart arms whose bars overlap."
)
_COLUMNS = ["arm", "metric", "value", "ci_low", "ci_high"]


class _Panel(NamedTuple):
    metric: Metric
    name: str
    estimates: list[Estimate | None]  # of each member


class _Strip(NamedTuple):
    """A group's panels."""

    title: str
    members: list[Member]
    panels: list[_Panel]


def overview_of(
    groups: Sequence[Group], sequential: bool, selection: PlotSelection, folder: Path
) -> Charts:
    """Empty for a sweep, whose own plots have a point for each value."""
    every = [_strip(g, selection.shown(g), sequential) for g in groups if not g.point]
    every = [strip for strip in every if strip.panels]
    if not every:
        return {}
    rows = accumulate(len(strip.members) for strip in every)
    strips = every[: max(1, sum(count <= _MOST_ROWS for count in rows))]
    panels = [panel for strip in strips for panel in strip.panels]
    has_intervals = any(each and each.ends for panel in panels for each in panel.estimates)
    title = listed(panel.name for panel in panels).capitalize()
    title += ", with 95% intervals" * has_intervals
    caption = _CAPTION if has_intervals else "One repeat gives no interval."
    if len(strips) < len(every):
        caption += f" It has the first {len(strips)} of {len(every)} pairs of media and link."
    plot = Plot(folder / f"{NAME}.png", -100, title, caption)
    return {plot: partial(_chart, strips, title)}


def _strip(group: Group, members: list[Member], sequential: bool) -> _Strip:
    panels = []
    for metric in map(metric_named, focus_of(group.setup).first):
        rules = metric.role(group.setup).compared
        estimates = [estimate(metric, member.results, sequential) for member in members]
        if rules and any(estimates):
            panels.append(_Panel(metric, rules.name, estimates))
    return _Strip(title_of(group), members, panels)


def _chart(strips: Sequence[_Strip], title: str) -> Chart:
    is_narrow = layout.is_narrow()
    labels = [[trace_of(m, one_way=True).label(0.3) for m in strip.members] for strip in strips]
    lines = max(len(label.splitlines()) for own in labels for label in own)
    row_lines = max(lines + 0.3, 2.1)  # a figure's number stands above its mark
    headings = [layout.wrapped(strip.title, layout.characters(0.85)) for strip in strips]
    heights = [
        (row_lines * len(strip.members) + 3.2) * (len(strip.panels) if is_narrow else 1)
        + heading.count("\n")
        + 1.2
        for strip, heading in zip(strips, headings, strict=True)
    ]
    figure = layout.new_figure(title, layout.line_in() * sum(heights))
    parts = figure.subfigures(len(strips), squeeze=False, height_ratios=heights)[:, 0]
    for part, strip, names, heading in zip(parts, strips, labels, headings, strict=True):
        part.suptitle(heading, x=0.01, ha="left", fontsize="medium", fontweight="bold")
        shape = (len(strip.panels), 1) if is_narrow else (1, len(strip.panels))
        grid = part.add_gridspec(*shape, wspace=0.06)
        for place, panel in enumerate(strip.panels):
            axes = part.add_subplot(grid[place])
            is_labelled = is_narrow or not place
            axes.set_yticks(range(len(names)) if is_labelled else [], names * is_labelled)
            _draw(axes, strip.members, panel)
    rows = [
        (member.results.label, panel.metric.key, found.value, *(found.ends or (None, None)))
        for strip in strips
        for panel in strip.panels
        for member, found in zip(strip.members, panel.estimates, strict=True)
        if found
    ]
    return Chart(figure, pd.DataFrame(rows, columns=_COLUMNS))


def _draw(axes: Axes, members: Sequence[Member], panel: _Panel) -> None:
    unit, reached = panel.metric.unit, []
    for row, (member, found) in enumerate(zip(members, panel.estimates, strict=True)):
        if not found:
            continue
        own = look(member.number)
        low, high = found.ends or (found.value, found.value)
        axes.hlines(row, low, high, color=own.color, linewidth=2)
        axes.plot(found.value, row, color=own.color, marker=own.marker, markersize=6)
        half = (high - low) / 2
        decimals = decimals_for(half, unit.decimals) if half else unit.decimals
        axes.annotate(
            f"{found.value:,.{decimals}f}",
            (found.value, row),
            (0, 4.5),
            textcoords="offset points",
            ha="center",
            va="bottom",
            in_layout=False,
        )
        reached += [low, high]
    values = [found.value for found in panel.estimates if found]
    is_log = min(reached) > 0 and max(values) > layout.LOG_AXIS_RATIO * min(values)
    if is_log:
        layout.log_x(axes)
    else:
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axes.margins(x=0.16)
    axes.set_ylim(len(members) - 0.6, -0.7)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="y", visible=False)
    axes.set_xlabel(layout.axis_label(panel.name.capitalize(), unit.symbol, is_log))
