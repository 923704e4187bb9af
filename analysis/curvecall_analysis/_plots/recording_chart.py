"""The delay of one block's calls, above the stretch of the recording that they met."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np
import pandas as pd

from ..format.records import Stretch
from ..style import INK
from . import layout
from .layout import Chart, Trace

_MOST_POINTS = 1000
_MARKERS_PER_LINE = 6


def recording_chart(traces: Sequence[Trace], stretch: Stretch, title: str) -> Chart:
    """Each trace has one trial."""
    labels = [trace.label(0.5) for trace in traces]
    figure = layout.new_figure(title, 3.6 + layout.legend_in(labels))
    above, below = figure.subplots(2, sharex=True, height_ratios=(3, 2))
    handles, tables = [], []
    for place, trace in enumerate(traces):
        step = len(trace.media_ms) // _MOST_POINTS + 1
        order = np.argsort(trace.media_ms, kind="stable")[::step]
        times_s, delays_ms = trace.media_ms[order] / 1000, trace.values_ms[order]
        tables.append(pd.DataFrame({"arm": trace.arm, "time_s": times_s, "delay_ms": delays_ms}))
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
    return Chart(figure, pd.concat([*tables, pd.DataFrame(own)]))
