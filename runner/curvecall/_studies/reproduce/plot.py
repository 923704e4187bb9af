"""Published ratios against ours, a row for each claim."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from curvecall_analysis.style import (
    PHONE_IN,
    WIDTH_IN,
    Drawings,
    drawing_of,
    label_log_axis,
    look,
    save,
    styled,
)

from .claims import RATIO, Claim

_FILE_IN = 9
_LABEL_CHARACTERS = {_FILE_IN: 62, WIDTH_IN: 46, PHONE_IN: 46}  # in a line, by the figure's width
_LINE_IN = 0.16


def draw_ratios(claims: Sequence[Claim], path_without_suffix: Path) -> Drawings | None:
    """Saves the plot, and returns it as the page shows it. None if no claim is a ratio."""
    rows = [claim for claim in claims if claim.unit == RATIO and claim.interval]
    if not rows:
        return None
    save(_figure(rows, _FILE_IN), path_without_suffix)
    return Drawings(drawing_of(_figure(rows, PHONE_IN)), drawing_of(_figure(rows, WIDTH_IN)))


def _figure(rows: Sequence[Claim], width_in: float) -> Figure:
    ours, low, high = np.array([(c.measured, *(c.interval or ())) for c in rows]).T
    published = {y: c.published for y, c in enumerate(rows) if isinstance(c.published, float | int)}
    labels = [textwrap.fill(claim.claim, _LABEL_CHARACTERS[width_in]) for claim in rows]
    is_phone = width_in == PHONE_IN  # which has room for a label only above its row
    row_in = _LINE_IN * max(2, *(len(label.splitlines()) + is_phone for label in labels))
    with styled(width_in):
        figure = Figure(figsize=(width_in, 1.1 + row_in * len(rows)))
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
        if is_phone:
            axes.set_yticks(range(len(rows)), [""] * len(rows))
            for row, label in enumerate(labels):
                axes.annotate(
                    label,
                    (0, row),
                    (3, 5),
                    xycoords=axes.get_yaxis_transform(),
                    textcoords="offset points",
                    va="bottom",
                    bbox={"facecolor": "white", "linewidth": 0, "pad": 0},
                    in_layout=False,
                )
        else:
            axes.set_yticks(range(len(rows)), labels)
        axes.set(xscale="log", xlabel="ratio (log scale)")
        axes.set_ylim(len(rows) - 0.5, -0.9 if is_phone else -0.5)
        label_log_axis(axes.xaxis)
        figure.legend(loc="outside upper right", ncols=1 if is_phone else 2)
    return figure
