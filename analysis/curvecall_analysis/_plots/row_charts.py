"""Charts with a labelled row for each arm."""

import math
from collections.abc import Mapping, Sequence
from itertools import zip_longest

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from .._arrays import Floats
from .._read.packets import PARTS
from .._stats.comparisons import Comparison, comparison_sheet
from ..style import INK, label_plainly
from . import layout
from .layout import Chart, Trace

_PERCENTILES = {"whislo": 1, "q1": 25, "med": 50, "q3": 75, "whishi": 99}
_STATISTICS = [f"p{rank}" for rank in _PERCENTILES.values()]
# Greys, since colour stands for an arm.
_PART_FILLS = {
    "lateness": ("#FFFFFF", "//////"),
    "seal": ("#3A3A3A", ""),
    "network": ("#E2E2E2", ""),
    "queue": ("#FFFFFF", "xxxx"),
    "open": ("#949494", ""),
}
_FEW_ROWS = 8
_MARGIN_FILL = "#CFCFCF"


def box_chart(traces: Sequence[Trace], title: str, quantity: str) -> Chart:
    key = {
        "quartiles and median": Patch(facecolor="#DDDDDD", edgecolor=INK),
        "1st to 99th percentile": Line2D([], [], color=INK),
        "a trial's mean": Line2D([], [], color=INK, marker="o", markersize=3, linestyle=""),
    }
    figure, [axes] = _rows(traces, title, key, panels=1)
    drawn = [_draw_box(axes, row, trace) for row, trace in enumerate(traces)]
    logarithmic = layout.needs_log_axis(drawn)
    if logarithmic:
        layout.log_x(axes)
    axes.set_xlabel(layout.axis_label(quantity, "ms", logarithmic))
    rows = [
        (trace.arm, statistic, value)
        for trace, values in zip(traces, drawn, strict=True)
        for statistic, value in zip_longest(_STATISTICS, values, fillvalue="trial_mean")
    ]
    return Chart(figure, pd.DataFrame(rows, columns=["arm", "statistic", "value_ms"]))


def parts_chart(traces: Sequence[Trace], means_ms: Mapping[str, Floats], title: str) -> Chart:
    """Two panels: with the network delay, which usually dwarfs the rest, and without it."""
    key = {
        part: Patch(facecolor=fill, hatch=hatch, edgecolor=INK, linewidth=0.5)
        for part, (fill, hatch) in _PART_FILLS.items()
    }
    figure, (whole, added) = _rows(traces, title, key, panels=2)
    for axes, parts, quantity in (
        (whole, PARTS, "Mean delay"),
        (added, [part for part in PARTS if part != "network"], "Without the network"),
    ):
        ends = np.cumsum([np.zeros(len(traces)), *(means_ms[part] for part in parts)], axis=0)
        for part, left in zip(parts, ends, strict=False):
            fill, hatch = _PART_FILLS[part]
            axes.barh(
                range(len(traces)), means_ms[part], 0.62, left, fc=fill, hatch=hatch, ec=INK, lw=0.5
            )
        for row, total in enumerate(ends[-1]):
            text = f"\N{NO-BREAK SPACE}{total:,.{3 if total < 10 else 2 if total < 1000 else 0}f}"
            axes.text(ends[:, row].max(), row, text, va="center", in_layout=False)
        axes.set_xlim(ends.min(), (1.5 if layout.is_narrow() else 1.45) * ends.max() or 1)
        axes.set_xlabel(layout.axis_label(quantity, "ms"))
    columns = {f"{part}_ms": means_ms[part] for part in PARTS}
    data = pd.DataFrame({"arm": [trace.arm for trace in traces], **columns})
    return Chart(figure, data.assign(delay_ms=data[list(columns)].sum(axis=1)))


def interval_chart(traces: Sequence[Trace], comparisons: Sequence[Comparison], title: str) -> Chart:
    """A panel for each metric. Each comparison's candidate is one of the traces."""
    metrics = {each.metric: each for each in comparisons}
    key: dict[str, Artist] = {
        "95% interval": Line2D([], [], color=INK, linewidth=2),
        "no difference": Line2D([], [], color=INK, linewidth=0.8, linestyle="--"),
    }
    if timed := [each for each in comparisons if each.margin is not None]:
        key[f"margin, ± {timed[0].margin:g} {timed[0].unit}"] = Patch(facecolor=_MARGIN_FILL)
    figure, panels = _rows(traces, title, key, panels=len(metrics))
    row_of = {trace.arm: row for row, trace in enumerate(traces)}
    for axes, (metric, sample) in zip(panels, metrics.items(), strict=True):
        margin, reaches = 0.0, []
        for each in comparisons:
            if each.metric is metric and (found := each.interval):
                row = row_of[each.candidate.results.label]
                look, margin = traces[row].look, each.margin or 0
                axes.plot(
                    [found.low, found.difference, found.high],
                    [row] * 3,
                    color=look.color,
                    linewidth=2,
                    marker=look.marker,
                    markersize=6,
                    markevery=[1],
                    solid_capstyle="butt",
                )
                reaches.append(max(-found.low, found.high))
        axes.axvspan(-margin, margin, color=_MARGIN_FILL, linewidth=0, zorder=0.8)
        axes.axvline(0, color=INK, linewidth=0.8, linestyle="--")
        linear_ms = 10 ** math.ceil(math.log10(max(min(reaches), margin, 0.01)))
        name, unit = sample.rules.name.capitalize(), sample.unit
        if max(reaches) > layout.LOG_AXIS_RATIO * linear_ms:
            axes.set_xscale("symlog", linthresh=linear_ms)
            label_plainly(axes.xaxis)
            axes.tick_params(axis="x", labelrotation=90)
            unit += f", log beyond ± {linear_ms:g}"
        axes.set_xlabel(layout.axis_label(name, unit, share=0.6 if layout.is_narrow() else 0.19))
    return Chart(figure, comparison_sheet(comparisons).frame())


def _rows(
    traces: Sequence[Trace], title: str, key: Mapping[str, Artist], panels: int
) -> tuple[Figure, list[Axes]]:
    labels = [trace.label(0.32 if layout.is_narrow() else 0.38) for trace in traces]
    lines = max(len(label.splitlines()) for label in labels)
    row_in = layout.line_in() * max(lines, 1.4 if len(traces) > _FEW_ROWS else 2)
    across = 1 if layout.is_narrow() else panels if panels < 4 or len(traces) > _FEW_ROWS else 2
    down = math.ceil(panels / across)
    panel_in = row_in * (len(traces) + 0.2) + (4.6 if across > 2 else 3.6) * layout.line_in()
    figure = layout.new_figure(title, down * panel_in + layout.legend_in(list(key)))
    layout.add_legend(figure, list(key.values()), list(key))
    grid = figure.add_gridspec(down, across, wspace=0.06)
    made = [figure.add_subplot(grid[place]) for place in range(panels)]
    for place, axes in enumerate(made):
        if place % across:
            axes.set_yticks([])
        else:
            axes.set_yticks(range(len(traces)), labels)
        axes.set_ylim(len(traces) - 0.4, -0.6)
        axes.tick_params(axis="y", length=0)
        axes.grid(axis="y", visible=False)
        axes.xaxis.set_major_locator(MaxNLocator("auto" if across == 1 else 5, steps=[1, 2, 5, 10]))
        if len(traces) > _FEW_ROWS:
            span = axes.get_yaxis_transform()
            axes.hlines(range(len(traces)), 0, 1, color="#EFEFEF", lw=0.6, transform=span, zorder=0)
    return figure, made


def _draw_box(axes: Axes, row: int, trace: Trace) -> Floats:
    """Returns the values that it drew: the percentiles, and then each trial's mean."""
    percentiles = np.percentile(trace.values_ms, list(_PERCENTILES.values()))
    color = trace.look.color
    axes.bxp(
        [dict(zip(_PERCENTILES, percentiles, strict=True))],
        positions=[row],
        widths=0.6,
        orientation="horizontal",
        patch_artist=True,
        showfliers=False,
        manage_ticks=False,
        boxprops={"facecolor": to_rgba(color, 0.3), "edgecolor": color},
        medianprops={"color": color, "linewidth": 2, "solid_capstyle": "butt"},
        whiskerprops={"color": color},
        capprops={"color": color},
    )
    means = np.array([trial.values_ms.mean() for trial in trace.trials])
    heights = row + np.linspace(-0.3, 0.3, len(means) + 2)[1:-1]
    axes.plot(means, heights, color=INK, marker="o", markersize=2.6, linestyle="", zorder=3)
    return np.concatenate([percentiles, means])
