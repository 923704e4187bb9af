"""Published ratios against ours, a row for each claim."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator

from curvecall_analysis.style import label_log_axis, look, save, styled

from .claims import RATIO, Claim


def draw_ratios(claims: Sequence[Claim], path_without_suffix: Path) -> bool:
    """Returns whether there were any to draw."""
    rows = [claim for claim in claims if claim.unit == RATIO and claim.interval]
    if not rows:
        return False
    ours, low, high = np.array([(c.measured, *(c.interval or ())) for c in rows]).T
    published = {y: c.published for y, c in enumerate(rows) if isinstance(c.published, float | int)}
    with styled():
        figure = Figure(figsize=(9, 1.1 + 0.32 * len(rows)))
        axes = figure.subplots()
        axes.axvline(1, color="#888888", linewidth=0.8)
        axes.errorbar(
            ours,
            range(len(rows)),
            xerr=np.maximum([ours - low, high - ours], 0),
            fmt="o",
            color=look(0).color,
            label="ours, with its 95% interval",
        )
        if published:
            axes.plot(
                list(published.values()),
                list(published),
                "D",
                label="published",
                color=look(1).color,
                markerfacecolor="none",
                markersize=7,
            )
        labels = [textwrap.fill(claim.claim, 62) for claim in rows]
        axes.set_yticks(range(len(rows)), labels, fontsize=8.5)
        axes.set(xscale="log", xlabel="ratio (log scale)", ylim=(len(rows) - 0.5, -0.5))
        label_log_axis(axes.xaxis)
        left, right = axes.get_xlim()
        if (span := right / left) < 300:
            axes.xaxis.set_major_locator(MaxNLocator(6) if span < 5 else LogLocator(subs=(1, 2, 5)))
        figure.legend(loc="outside upper right", ncols=2)
        save(figure, path_without_suffix)
    return True
