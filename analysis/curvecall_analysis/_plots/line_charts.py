"""Charts with a line or a point for each arm, and a legend."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from .._arrays import Floats, Ints
from ..format.records import Stretch
from ..format.settings import Buffer
from ..style import INK, label_plainly
from . import layout
from .layout import Chart, Trace

_Curve = tuple[Floats, Floats]

_MAX_BINS = 60
_MAX_FRAME_BINS = 300
_MOST_POINTS = 1000  # of a line that is not binned
_EVEN_STEPS, _TAIL_STEPS = 200, 80
_MARKERS_PER_LINE = 6
_ARMS_IN_A_PANEL = 6  # more lines than this are hard to tell apart
_LABEL_SHARE = 0.5
_SIDE_SHARE = 0.36  # the longest label beside the axes, as a share of the figure's width


def time_chart(traces: Sequence[Trace], title: str, quantity: str) -> Chart:
    bin_ms = _bin_width_ms(traces)
    binned = [_binned_means(trace.media_ms, trace.values_ms, bin_ms) for trace in traces]
    curves = [((starts + bin_ms / 2) / 1000, means) for starts, means in binned]
    across = layout.axis_label("Time in the stream", f"s; means over {bin_ms / 1000:g} s")
    figure = _lines(traces, curves, title, across, quantity, "ms")
    return Chart(figure, _table(traces, curves, "time_s", "mean_ms"))


def frame_chart(traces: Sequence[Trace], title: str, quantity: str, unit: str) -> Chart:
    """The traces' places are frame numbers, from 0."""
    step = math.ceil((max(trace.media_ms.max() for trace in traces) + 1) / _MAX_FRAME_BINS)
    binned = [_binned_means(trace.media_ms, trace.values_ms, step) for trace in traces]
    curves = [(starts + 1, means) for starts, means in binned]
    across = "Frame" if step == 1 else f"Frame (means over {step} frames)"
    figure = _lines(traces, curves, title, across, quantity, unit)
    column = "mean_ms" if unit == "ms" else "mean_kbps"
    return Chart(figure, _table(traces, curves, "frame", column).astype({"frame": int}))


def cdf_chart(traces: Sequence[Trace], title: str, quantity: str) -> Chart:
    curves = [exceeding(trace.values_ms, len(trace.values_ms)) for trace in traces]
    below = [(values, 100 - above) for values, above in curves]
    figure, (wholes, tails) = _panels(traces, title, [below, curves], drawstyle="steps-post")
    logarithmic = layout.needs_log_axis([values for values, _ in curves])
    for whole, tail in zip(wholes, tails, strict=True):
        whole.set_ylabel("CDF: at or below (%)")
        tail.set_ylabel("Tail: above (%, log scale)")
        tail.set_ylim(50 / max(len(trace.values_ms) for trace in traces), 130)
        layout.log_y(tail)
        for axes in (whole, tail):
            axes.set_xlabel(layout.axis_label(quantity, "ms", logarithmic))
            if logarithmic:
                layout.log_x(axes)
    data = _table(traces, curves, "delay_ms", "above_pct")
    return Chart(figure, data.assign(at_or_below_pct=100 - data["above_pct"]))


def late_chart(
    traces: Sequence[Trace], sent: Sequence[int], title: str, playout_ms: Buffer
) -> Chart:
    """The traces hold PDV: a packet is late for any buffer that is smaller than that."""
    stepped = [exceeding(t.values_ms, count) for t, count in zip(traces, sent, strict=True)]
    curves = [(sizes[1:], late[1:]) for sizes, late in stepped]
    figure, [column] = _panels(traces, title, [curves], drawstyle="steps-post")
    largest = [float(sizes[-1]) for sizes, _ in curves]
    logarithmic = max(largest) > layout.LOG_AXIS_RATIO * max(min(largest), 1)
    for axes in column:
        if logarithmic:
            axes.set_xscale("symlog", linthresh=1, linscale=0.5)
            label_plainly(axes.xaxis)
        axes.set_xlim(0, 1.05 * max(largest) or 1)
        axes.set_ylim(-3, 103)
        axes.set_xlabel(f"Playout buffer (ms{', log scale above 1' if logarithmic else ''})")
        axes.set_ylabel("Late (% of packets sent)")
        if playout_ms != "adaptive" and playout_ms <= max(largest):
            axes.axvline(playout_ms, color=INK, linewidth=0.8, linestyle=":")
            size = f"\N{NO-BREAK SPACE}{playout_ms:g} ms"
            axes.annotate(size, (playout_ms, 92), in_layout=False)
    return Chart(figure, _table(traces, curves, "buffer_ms", "late_pct"))


def burst_chart(traces: Sequence[Trace], bursts: Sequence[Ints], title: str) -> Chart:
    lengths = np.unique(np.concatenate(bursts))
    tallies = [np.bincount(np.searchsorted(lengths, own), minlength=len(lengths)) for own in bursts]
    curves = [(lengths.astype(float), tally.astype(float)) for tally in tallies]
    # Shifted apart, or arms that lost the same packets would hide each other.
    shifts = [
        0.07 * (place - (len(batch) - 1) / 2)
        for batch in _batches(len(traces))
        for place in range(len(batch))
    ]
    apart = [(x + shift, y) for (x, y), shift in zip(curves, shifts, strict=True)]
    figure, [column] = _panels(traces, title, [apart], linestyle="", markevery=1, markersize=6)
    most = max(counts.max() for _, counts in curves)
    for axes in column:
        axes.set_xlim(0.5, lengths[-1] * 1.03 + 0.5)
        axes.set_ylim(-0.05 * most, 1.1 * most)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        axes.set_xlabel("Length of the burst (packets)")
        axes.set_ylabel("Bursts in all trials")
    counts = _table(traces, curves, "length", "bursts")
    return Chart(figure, counts.astype({"length": int, "bursts": int}))


def cost_chart(traces: Sequence[Trace], points: Sequence[tuple[float, float]], title: str) -> Chart:
    """Each arm's overhead in bytes, and its time to seal and open in microseconds."""
    # Points that lie close together cannot be read off an axis, so the legend has their values.
    labels = [
        f"{trace.label(_LABEL_SHARE)}\n{overhead:,.0f} bytes, {cost_us:,.1f} µs"
        for trace, (overhead, cost_us) in zip(traces, points, strict=True)
    ]
    figure = layout.new_figure(title, _panel_in() + layout.legend_in(labels))
    axes = figure.add_subplot()
    curves = [(np.array([overhead]), np.array([cost_us])) for overhead, cost_us in points]
    style = {"linestyle": "", "markevery": 1, "markersize": 7, "alpha": 0.85, "clip_on": False}
    layout.add_legend(figure, _draw(axes, traces, curves, style), labels)
    logarithmic = layout.needs_log_axis([costs for _, costs in curves])
    if logarithmic:
        layout.log_y(axes)
    else:
        axes.set_ylim(0, 1.1 * max(cost_us for _, cost_us in points) or 1)
    overheads = [overhead for overhead, _ in points]
    if max(overheads) > layout.LOG_AXIS_RATIO * min(filter(None, overheads), default=math.inf):
        axes.set_xscale("symlog", linthresh=10, linscale=0.3)
        axes.set_xticks([0, *(step * 10**power for power in range(1, 5) for step in (1, 3))])
        label_plainly(axes.xaxis)
        axes.set_xlabel(layout.axis_label("Overhead", "bytes in each packet, log scale above 10"))
    else:
        axes.set_xlabel("Overhead (bytes in each packet)")
    axes.set_xlim(-1, 1.3 * max(overheads) or 1)
    axes.set_ylabel(layout.axis_label("Seal and open", "µs", logarithmic, _SIDE_SHARE))
    return Chart(figure, _table(traces, curves, "overhead_bytes", "seal_and_open_us"))


def recording_chart(traces: Sequence[Trace], stretch: Stretch, title: str) -> Chart:
    """One call of each arm, above the stretch of the recording that it met."""
    labels = [trace.label(_LABEL_SHARE) for trace in traces]
    figure = layout.new_figure(title, 3.6 + layout.legend_in(labels))
    above, below = figure.subplots(2, sharex=True, height_ratios=(3, 2))
    handles, curves = [], []
    for place, trace in enumerate(traces):
        step = len(trace.media_ms) // _MOST_POINTS + 1
        order = np.argsort(trace.media_ms, kind="stable")[::step]
        times_s, delays_ms = trace.media_ms[order] / 1000, trace.values_ms[order]
        curves.append((times_s, delays_ms))
        # The line breaks where packets are missing.
        steps = np.diff(times_s)
        gaps = np.flatnonzero(steps > 1.5 * (np.median(steps) if len(steps) else 0)) + 1
        every = max(1, len(times_s) // _MARKERS_PER_LINE)
        x, y = (np.insert(values, gaps, np.nan) for values in (times_s, delays_ms))
        marks = (place * every // len(traces), every)
        handles += above.plot(x, y, **asdict(trace.look), markevery=marks, linewidth=0.9)
    above.set_ylabel("Delay (ms)")
    times_s, values = np.array(stretch.times_ms) / 1000, np.array(stretch.values, dtype=float)
    below.plot(times_s, values, color=INK, linewidth=0.9, drawstyle="steps-post")
    if (lost := np.isnan(values)).any():
        whole_height = below.get_xaxis_transform()
        below.fill_between(
            times_s, 0, 1, where=lost.tolist(), transform=whole_height, color="#BBBBBB"
        )
    is_delay = stretch.quantity == "delay_ms"
    below.set_ylabel("Recorded delay\n(ms)" if is_delay else "Recorded capacity\n(kbit/s)")
    across = f"s; from {stretch.start_ms / 1000:,.1f} s of the recording"
    below.set_xlabel(layout.axis_label("Time in the stream", across, share=0.9))
    below.set_xlim(left=0)
    for axes in (above, below):
        axes.set_ylim(bottom=0)
    layout.add_legend(figure, handles, labels)
    own = {"arm": "recording", "time_s": times_s, f"recorded_{stretch.quantity}": values}
    delays = _table(traces, curves, "time_s", "delay_ms")
    return Chart(figure, pd.concat([delays, pd.DataFrame(own)]))


def exceeding(values: Floats, total: int) -> _Curve:
    """Some of the values, densest in the tail, and the exact percentage of `total` above each.

    The first point is the top of the first step.
    """
    ordered, count = np.sort(values), len(values)
    ranks = np.append(
        np.linspace(0, count - 1, _EVEN_STEPS), count - np.geomspace(1, count, _TAIL_STEPS)
    )
    steps = np.unique(ordered[np.rint(ranks).astype(np.int64)])
    above = count - np.searchsorted(ordered, steps, side="right")
    return np.append(steps[0], steps), 100 * np.append(count, above) / total


def _lines(
    traces: Sequence[Trace],
    curves: Sequence[_Curve],
    title: str,
    across: str,
    quantity: str,
    unit: str,
) -> Figure:
    figure, [column] = _panels(traces, title, [curves])
    logarithmic = layout.needs_log_axis([means[~np.isnan(means)] for _, means in curves])
    for axes in column:
        if logarithmic:
            layout.log_y(axes)
        axes.set_xlim(left=0)
        axes.set_xlabel(across)
        axes.set_ylabel(layout.axis_label(quantity, unit, logarithmic, _SIDE_SHARE))
    return figure


def _panels(
    traces: Sequence[Trace], title: str, views: Sequence[Sequence[_Curve]], **style: Any
) -> tuple[Figure, list[list[Axes]]]:
    """Draws each view once for each batch of arms, on the same scales. Returns each view's axes."""
    batches = _batches(len(traces))
    labels = [[traces[index].label(_LABEL_SHARE) for index in batch] for batch in batches]
    shape = (len(views), 1) if layout.is_narrow() else (1, len(views))
    heights = [shape[0] * _panel_in(len(batches)) + layout.legend_in(names) for names in labels]
    figure = layout.new_figure(title, sum(heights))
    strips = figure.subfigures(len(batches), squeeze=False, height_ratios=heights)[:, 0]
    columns: list[list[Axes]] = [[] for _ in views]
    for strip, batch, names in zip(strips, batches, labels, strict=True):
        grid = strip.add_gridspec(*shape)
        for place, (column, curves) in enumerate(zip(columns, views, strict=True)):
            first = column[0] if column else None
            column.append(strip.add_subplot(grid[place], sharex=first, sharey=first))
            handles = _draw(
                column[-1], [traces[i] for i in batch], [curves[i] for i in batch], style
            )
        layout.add_legend(strip, handles, names)
    return figure, columns


def _batches(arms: int) -> list[Ints]:
    return np.array_split(np.arange(arms), math.ceil(arms / _ARMS_IN_A_PANEL))


def _panel_in(batches: int = 1) -> float:
    return 2.0 if layout.is_narrow() else 2.2 if batches > 1 else 2.7


def _draw(
    axes: Axes, traces: Sequence[Trace], curves: Sequence[_Curve], style: dict[str, Any]
) -> list[Line2D]:
    handles = []
    for index, (trace, (x, y)) in enumerate(zip(traces, curves, strict=True)):
        step = max(1, len(x) // _MARKERS_PER_LINE)
        known = np.pad(~np.isnan(y), 1)
        # Each arm marks other points, so that no marker hides another. A point between two gaps
        # is always marked, as no line shows it.
        marked = np.arange(len(x)) % step == index * step // len(traces)
        marked |= known[1:-1] & ~known[:-2] & ~known[2:]
        handles += axes.plot(x, y, **asdict(trace.look) | {"markevery": marked} | style)
    return handles


def _table(traces: Sequence[Trace], curves: Sequence[_Curve], x: str, y: str) -> pd.DataFrame:
    arms = [trace.arm for trace, (xs, _) in zip(traces, curves, strict=True) for _ in xs]
    xs, ys = map(np.concatenate, zip(*curves, strict=True))
    return pd.DataFrame({"arm": arms, x: xs, y: ys})


def _binned_means(places: Floats, values: Floats, width: float) -> _Curve:
    """Each bin's start, and its mean: NaN, a gap in the line, if nothing arrived."""
    bins = (places // width).astype(np.int64)
    counts = np.bincount(bins)
    means = np.bincount(bins, weights=values) / np.where(counts > 0, counts, np.nan)
    return np.arange(len(counts), dtype=np.float64) * width, means


def _bin_width_ms(traces: Sequence[Trace]) -> float:
    """A round width that holds at least one frame, so that only loss leaves a gap."""
    frame_times = np.unique(np.concatenate([trace.media_ms for trace in traces]))
    frame_ms = float(np.median(np.diff(frame_times))) if len(frame_times) > 1 else 0.0
    least = max(frame_times[-1] / _MAX_BINS, frame_ms, 1.0)
    decade = 10.0 ** math.floor(math.log10(least))
    return next(decade * factor for factor in (1, 2, 5, 10) if decade * factor >= least)
