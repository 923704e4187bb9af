"""Draws each main metric against a sweep's value, with a mark and a bar at each value tried."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import FixedLocator

from .._arrays import Floats
from .._grouping import grouped
from .._look.arms import look
from .._look.titles import place_in_words
from .._metrics.declarations import metric_named
from .._metrics.focus import focus_of
from .._stats.estimates import Estimate, Limit
from .._stats.sweeps import Series, Sweep
from .._text import plain
from ..format.sweep import SweepPoint
from ..style import INK
from . import layout
from .layout import Chart, Trace
from .saving import Charts
from .selection import Plot, PlotSelection

_CAPTION = (
    "Each mark is the mean of an arm's trials, and its bar is a 95% interval. No line joins a good "
    "call to a broken one, as the break may lie anywhere between them."
)
_DIGIT_SHARE = 0.028  # of a narrow plot's axis
_FEW_POINTS = 12
_POOR_STOI = 0.8
_FLAG_MARKERS = "x+1|_"  # strokes, as the arms have shapes
_ROOM = 0.25  # that a bar may take beyond the lines, as a share of their range


class _Kind(NamedTuple):
    name: str
    key: str
    quantity: str
    media: str | None = None


_KINDS = (
    _Kind("sweep_mos", "mos", "Estimated MOS"),
    _Kind("sweep_stoi", "stoi", "STOI"),
    _Kind("sweep_visqol", "visqol", "ViSQOL"),
    _Kind("sweep_frames_shown", "played_pct", "Frames shown", "video"),
    _Kind("sweep_delay", "typical_delay_ms", "Typical delay"),
    _Kind("sweep_added_delay", "typical_added_delay_ms", "Typical added delay"),
    _Kind("sweep_jitter", "typical_jitter_ms", "Typical jitter"),
    _Kind("sweep_network_delay", "network_mean_ms", "Network delay"),
    _Kind("sweep_link_jitter", "link_jitter_ms", "Link jitter"),
    _Kind("sweep_first_media", "first_media_ms", "Time to first media"),
    _Kind("sweep_playout", "playout_ms", "Adaptive playout buffer"),
    _Kind("sweep_loss", "loss_pct", "Loss"),
    _Kind("sweep_bit_rate", "wire_kbps", "Rate of UDP payload"),
    _Kind("sweep_handshake", "handshake_ms", "Mean handshake time"),
    _Kind("sweep_handshake_p95", "handshake_p95_ms", "95th percentile"),
    _Kind("sweep_handshake_failed", "handshake_failed_pct", "Failed handshakes"),
    _Kind("sweep_handshake_datagrams", "handshake_datagrams", "Datagrams"),
)
_OF_PARTIES = (
    _Kind("sweep_uplink", "uplink_kbps", "Uplink of a party"),
    _Kind("sweep_downlink", "downlink_kbps", "Downlink of a party"),
    _Kind("sweep_party_cpu", "party_cpu_pct", "A party's CPU"),
    _Kind("sweep_server_cpu", "server_cpu_pct", "Server's CPU"),
)
NAMES = tuple(kind.name for kind in (*_KINDS, *_OF_PARTIES))

_Line = tuple[Trace, Series, dict[SweepPoint, Estimate]]


def sweep_charts(sweep: Sweep, selection: PlotSelection, folder: Path) -> Charts:
    first = sweep.groups[0]
    swept = focus_of(first.setup).swept
    kinds = list(_OF_PARTIES) if any(group.is_forwarded for group in sweep.groups) else []
    kinds += (k for k in _KINDS if k.key in swept and k.media in (None, first.media.kind))
    kinds.sort(key=lambda kind: kind.key != sweep.limits[0].metric.key)  # what decides the break
    charts: Charts = {}
    for rank, kind in enumerate(kinds, start=-len(kinds)):
        if lines := _lines(sweep, kind, selection):
            title = f"{kind.quantity}: {place_in_words(first)}"
            plot = Plot(folder / f"{kind.name}_{sweep.slug}.png", rank, title, _CAPTION)
            charts[plot] = partial(_chart, lines, kind, title, sweep.limits)
    return charts


def _lines(sweep: Sweep, kind: _Kind, selection: PlotSelection) -> list[_Line]:
    lines = []
    for series in sweep.series:
        arms = {point: member.results for point, member in series.members.items()}
        found = series.estimates(metric_named(kind.key))
        if found := {p: each for p, each in found.items() if arms[p].label not in selection.hidden}:
            first, *others = (_flags(series, point) for point in found)
            flags = (flag for flag in first if all(flag in own for own in others))
            member = series.first
            trace = Trace(member.results.label, member.name, tuple(flags), look(member.number))
            lines.append((trace, series, found))
    return lines


def _flags(series: Series, point: SweepPoint) -> list[str]:
    """The axis already calls a swept slowdown a model."""
    marks = series.members[point].results.marks
    return [mark for mark in marks if mark != "modelled slowdown" or point.varies != "device"]


def _chart(lines: Sequence[_Line], kind: _Kind, title: str, limits: Sequence[Limit]) -> Chart:
    # A flag that holds at all of an arm's points follows its name instead.
    flagged = grouped(
        (flag, (point.value, estimate.value, trace.look.color))
        for trace, series, found in lines
        for point, estimate in found.items()
        for flag in _flags(series, point)
        if flag not in trace.flags
    )
    labels = [*(trace.label(0.8) for trace, _, _ in lines), *flagged]
    limits_here = [limit for limit in limits if limit.metric.key == kind.key]
    legend_in = layout.legend_in([*labels, *map(_limit_label, limits_here)])
    figure = layout.new_figure(title, (1.9 if layout.is_narrow() else 2.9) + legend_in)
    axes = figure.add_subplot()
    handles, rows = [], []
    for place, (trace, series, found) in enumerate(lines):
        own = [
            (series.members[p].results.label, p.value, e.value, *(e.ends or (np.nan, np.nan)))
            for p, e in found.items()
        ]
        x, y, low, high = np.array([row[1:] for row in own]).T
        # Open markers that shrink from arm to arm, so that lines which coincide all show.
        size = (5.5 if layout.is_narrow() else 7) * (1 - 0.4 * place / max(len(lines) - 1, 1))
        size *= 1 if len(x) <= _FEW_POINTS else 0.6
        style = asdict(trace.look) | {"markersize": size, "markerfacecolor": "none"}
        ratings = series.ratings(limits)
        states = [
            (ratings[point].state, [each.value > limit.bound for limit in limits_here])
            for point, each in found.items()
        ]
        gaps = [at for at in range(1, len(states)) if states[at] != states[at - 1]]
        apart = (np.insert(values, gaps, np.nan) for values in (x, y))
        handles += axes.plot(*apart, **style, markeredgewidth=0.8)
        axes.vlines(x, low, high, color=trace.look.color, alpha=0.55, linewidth=1.2)
        rows += own
    for places, marker in zip(flagged.values(), cycle(_FLAG_MARKERS)):
        handles.append(_flag(axes, places, marker))
    data = pd.DataFrame(rows, columns=["arm", "sweep_value", kind.key, "ci_low", "ci_high"])
    _across(axes, next(iter(lines[0][2])), np.unique(data["sweep_value"]))
    _upwards(axes, kind, data)
    for limit in limits_here:
        if axes.get_ylim()[0] < limit.bound < axes.get_ylim()[1]:
            handles.append(axes.axhline(limit.bound, color=INK, linewidth=0.7, linestyle=":"))
            labels.append(_limit_label(limit))
    layout.add_legend(figure, handles, labels)
    return Chart(figure, data)


def _flag(axes: Axes, places: Sequence[tuple[float, float, str]], marker: str) -> Line2D:
    """Each in its arm's colour. Returns the sign for the legend."""
    x, y, colors = zip(*places, strict=True)
    axes.scatter(x, y, s=80, c=colors, marker=marker, linewidths=0.9, zorder=3)
    return Line2D([], [], color=INK, marker=marker, markersize=7, linestyle="none")


def _limit_label(limit: Limit) -> str:
    unit = limit.metric.unit.symbol
    suffix = {"%": "%", "ms": " ms"}.get(unit, "")
    return f"limit of a good call, {plain(limit.bound)}{suffix}"


def _across(axes: Axes, point: SweepPoint, values: Floats) -> None:
    gaps = np.diff(values)
    is_log = values[0] > 0 and len(gaps) > 1 and gaps.max() > 8 * gaps.min()
    if is_log := bool(is_log and values[-1] >= layout.LOG_AXIS_RATIO * values[0]):
        layout.log_x(axes)
    axes.xaxis.set_minor_locator(FixedLocator(values.tolist()))
    labelled = _with_room(values, np.log(values) if is_log else values)
    axes.set_xticks(labelled, [plain(value, 9) for value in labelled])
    unit = {"x": "times", "": "value"}.get(point.unit, point.unit)
    quantity = point.quantity if point.varies == "suite" else point.quantity.capitalize()
    label = layout.axis_label(quantity.replace("Mtu", "MTU"), unit, is_log, 0.9)
    axes.set_xlabel(quantity if point.varies == "parties" else label)


def _with_room(values: Floats, places: Floats) -> list[float]:
    """The values that can be labelled without touching the label before."""
    shares = (places - places[0]) / (np.ptp(places) or 1)
    digit = _DIGIT_SHARE * (1 if layout.is_narrow() else 0.6)
    kept, free_from = [], -np.inf
    for value, share in zip(values.tolist(), shares, strict=True):
        half = digit * (len(plain(value, 9)) + 1) / 2
        if share - half >= free_from:
            kept.append(value)
            free_from = share + half
    return kept


def _upwards(axes: Axes, kind: _Kind, data: pd.DataFrame) -> None:
    """The lines set the scale. A bar that is far wider runs off the plot."""
    least, most = float(data[kind.key].min()), float(data[kind.key].max())
    unit = metric_named(kind.key).unit
    is_log = bool(unit.per_ms) and least > 0 and most > layout.LOG_AXIS_RATIO * least
    if is_log:
        layout.log_y(axes)
        axes.set_ylim(10 ** np.floor(np.log10(least)), 2 * most)
    elif kind.key in ("mos", "visqol") and unit.scale:
        axes.set_ylim(unit.scale[0] - 0.1, unit.scale[1] + 0.1)
    elif kind.key == "stoi":  # speech that is hard to follow still scores over a half
        axes.set_ylim(min(least, _POOR_STOI) - 0.02, 1.01)
    else:
        top = float(np.fmin(np.fmax(data["ci_high"].max(), most), (1 + _ROOM) * most)) or 1
        top = 100 if kind.key == "played_pct" else top
        axes.set_ylim(-0.04 * top, 1.05 * top)
    axes.set_ylabel(layout.axis_label(kind.quantity, unit.symbol or "mean", is_log, 0.62))
