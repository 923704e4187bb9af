"""Each protection's capacity, and the rounds that found it."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from curvecall_analysis.style import INK, label_log_axis, look, save, styled

from .search import LIMIT_MS, Round


def plot(found: Mapping[str, tuple[int, Sequence[Round]]], most: int, stem: Path) -> None:
    bars_in = 0.8 + 0.3 * len(found)
    with styled():
        figure = Figure(figsize=(7, bars_in + 3.2))
        bars, rounds = figure.subplots(2, height_ratios=(bars_in, 3.2))
        counts = [calls for calls, _ in found.values()]
        drawn = bars.barh(list(found), counts, color=[look(i).color for i in range(len(found))])
        bars.bar_label(drawn, [f"{n} or more" if n == most else str(n) for n in counts], padding=3)
        bars.set(title="Simultaneous audio calls", xlabel="Calls", xlim=(0, 1.2 * max(counts) or 1))
        bars.invert_yaxis()
        bars.grid(visible=False, axis="y")
        for index, (name, (_, tried)) in enumerate(found.items()):
            timed = [each for each in tried if each.delay_p99_ms]
            rounds.scatter(
                [each.calls for each in timed],
                [each.delay_p99_ms or 0 for each in timed],
                color=look(index).color,
                marker=look(index).marker,
                label=name,
            )
        rounds.axhline(LIMIT_MS, color=INK, linestyle="--", label=f"the limit, {LIMIT_MS:g} ms")
        rounds.set(xlabel="Calls in a round", ylabel="99th percentile of delay (ms)", yscale="log")
        rounds.set_xlim(left=0)
        label_log_axis(rounds.yaxis)
        figure.legend(loc="outside lower center", ncols=2)
        save(figure, stem)
