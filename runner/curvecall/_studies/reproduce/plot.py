"""Published ratios against ours, a row for each claim."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator

from curvecall_analysis.style import label_log_axis, look, save, styled

from .claims import RATIO, Claim


def draw_ratios(claims: Sequence[Claim], path_without_suffix: Path) -> bool:
    """Returns whether there were any to draw."""
    rows = [
        (claim, claim.measured, claim.interval)
        for claim in claims
        if claim.unit == RATIO and isinstance(claim.measured, float) and claim.interval
    ]
    if not rows:
        return False
    published = {
        place: claim.published
        for place, (claim, _, _) in enumerate(rows)
        if isinstance(claim.published, float | int)
    }
    with styled():
        figure = Figure(figsize=(9, 1.1 + 0.32 * len(rows)))
        axes = figure.subplots()
        axes.axvline(1, color="#888888", linewidth=0.8)
        axes.errorbar(
            [value for _, value, _ in rows],
            range(len(rows)),
            xerr=[
                [max(value - low, 0) for _, value, (low, _) in rows],
                [max(high - value, 0) for _, value, (_, high) in rows],
            ],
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
        labels = [textwrap.fill(claim.claim, 62) for claim, _, _ in rows]
        axes.set_yticks(range(len(rows)), labels, fontsize=8.5)
        axes.set(xscale="log", xlabel="ratio (log scale)", ylim=(len(rows) - 0.5, -0.5))
        label_log_axis(axes.xaxis)
        low, high = axes.get_xlim()
        if high / low < 300:
            narrow = high / low < 5
            axes.xaxis.set_major_locator(MaxNLocator(6) if narrow else LogLocator(subs=(1, 2, 5)))
        figure.legend(loc="outside upper right", ncols=2)
        save(figure, path_without_suffix)
    return True
