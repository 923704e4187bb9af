"""Each protection's capacity, and the rounds that found it."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from curvecall_analysis.style import INK, label_log_axis, look, save, styled

from .search import LIMIT_MS, Capacity


def plot(found: Mapping[str, Capacity], stem: Path) -> None:
    bars_in = 0.8 + 0.3 * len(found)
    with styled():
        figure = Figure(figsize=(7, bars_in + 3.2))
        bars, rounds = figure.subplots(2, height_ratios=(bars_in, 3.2))
        counts = np.array([each.middle.calls for each in found.values()])
        spans = np.array([each.span for each in found.values()]).T
        colors = [look(index).color for index in range(len(found))]
        drawn = bars.barh(list(found), counts, xerr=abs(spans - counts), color=colors, capsize=3)
        bars.bar_label(drawn, [each.in_words for each in found.values()], padding=3)
        bars.set(title="Simultaneous audio calls", xlim=(0, 1.2 * spans.max() or 1))
        bars.set_xlabel("Calls: the median search, and the lowest and highest")
        bars.invert_yaxis()
        bars.grid(visible=False, axis="y")
        for index, (name, capacity) in enumerate(found.items()):
            tried = (each for search in capacity.searches for each in search.rounds)
            timed = [each for each in tried if each.delay_p99_ms and each.counts]
            rounds.scatter(
                [each.calls for each in timed],
                [each.delay_p99_ms or 0 for each in timed],
                color=look(index).color,
                marker=look(index).marker,
                label=name,
            )
        rounds.axhline(LIMIT_MS, color=INK, linestyle="--", label=f"the limit, {LIMIT_MS:g} ms")
        rounds.set(
            xlabel="Calls in a round that counted",
            ylabel="99th percentile of delay (ms)",
            yscale="log",
        )
        rounds.set_xlim(left=0)
        label_log_axis(rounds.yaxis)
        figure.legend(loc="outside lower center", ncols=2)
        save(figure, stem)
