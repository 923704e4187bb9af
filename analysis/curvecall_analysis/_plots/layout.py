"""What all charts share. Each takes its width and type size from the style in force."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from .._arrays import Floats, Series
from .._look.arms import Look, look
from .._stats.groups import Member
from .._text import format_bound, one_line
from ..style import NARROW_IN, label_log_axis

LOG_AXIS_RATIO = 20

_CHARACTER_EMS = 0.6
_HANDLE_CHARACTERS = 9  # the width of a legend entry's sample


@dataclass(frozen=True)
class Chart:
    figure: Figure
    data: pd.DataFrame  # what it draws


@dataclass(frozen=True)
class Trace:
    """One arm's name, look and data in a chart."""

    arm: str  # its label in summary.csv
    name: str
    flags: tuple[str, ...]  # shown after the name, and never shortened
    look: Look
    trials: Sequence[Series] = ()

    @cached_property
    def values_ms(self) -> Floats:
        return np.concatenate([trial.values_ms for trial in self.trials])

    @cached_property
    def media_ms(self) -> Floats:
        return np.concatenate([trial.media_ms for trial in self.trials])

    def label(self, share_of_width: float) -> str:
        width = characters(share_of_width)
        name = wrapped(self.name, width, most_lines=6 if is_narrow() else 3)
        flags = textwrap.fill(f"({', '.join(self.flags)})", width) if self.flags else ""
        separator = " " if len(name) + len(flags) < width else "\n"
        return f"{name}{separator}{flags}".rstrip()


def trace_of(member: Member, one_way: bool = False, trials: Sequence[Series] = ()) -> Trace:
    arm = member.results
    flags = arm.marks
    if arm.precomputed:
        flags.append("keys made in advance")
    if one_way and arm.clock_bound_ms:
        flags.append(f"clock {format_bound(arm.clock_bound_ms)} ms")
    return Trace(arm.label, member.name, tuple(flags), look(member.number), trials)


def is_narrow() -> bool:
    return _width_in() < NARROW_IN


def line_in() -> float:
    """The height of a line of text."""
    return 1.35 * _em_in()


def characters(share_of_width: float) -> int:
    return int(share_of_width * _width_in() / (_CHARACTER_EMS * _em_in()))


def wrapped(text: str, width: int, most_lines: int = 3) -> str:
    # A suite's long name breaks between its options, and not inside a word.
    words = (w.replace(":", ": ") if len(w) > width else w for w in one_line(text).split())
    return textwrap.fill(" ".join(words), width, max_lines=most_lines, placeholder="…") or "unnamed"


def new_figure(title: str, body_in: float) -> Figure:
    heading = wrapped(title, characters(0.8))
    figure = Figure(figsize=(_width_in(), body_in + line_in() * (heading.count("\n") + 2)))
    figure.suptitle(heading, fontsize=72 * _em_in() + 1, fontweight="bold")
    return figure


def legend_in(labels: Sequence[str]) -> float:
    columns = np.array_split([len(label.splitlines()) for label in labels], _columns(labels))
    return line_in() * max(float(lines.sum()) + 0.25 * len(lines) + 0.7 for lines in columns)


def add_legend(under: Figure | SubFigure, handles: Sequence[Artist], labels: Sequence[str]) -> None:
    under.legend(handles, labels, loc="outside lower center", ncols=_columns(labels))


def axis_label(quantity: str, unit: str, logarithmic: bool = False, share: float = 0.6) -> str:
    return wrapped(f"{quantity} ({unit}{', log scale' if logarithmic else ''})", characters(share))


def needs_log_axis(drawn: Sequence[Floats]) -> bool:
    """True if one arm would flatten the others, unless a log axis would hide a value."""
    if min(values.min() for values in drawn) <= 0:
        return False
    medians = [float(np.median(values)) for values in drawn]
    return max(medians) > LOG_AXIS_RATIO * min(medians)


def log_x(axes: Axes) -> None:
    axes.set_xscale("log")
    label_log_axis(axes.xaxis)


def log_y(axes: Axes) -> None:
    axes.set_yscale("log")
    label_log_axis(axes.yaxis)


def _columns(labels: Sequence[str]) -> int:
    widths = [max(map(len, label.splitlines())) + _HANDLE_CHARACTERS for label in labels]
    room = characters(1.04)
    return len(labels) if sum(widths) <= room else max(1, room // max(widths))


def _width_in() -> float:
    return float(matplotlib.rcParams["figure.figsize"][0])


def _em_in() -> float:
    return float(matplotlib.rcParams["font.size"]) / 72
