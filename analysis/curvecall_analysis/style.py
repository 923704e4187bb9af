"""The look that all of curvecall's plots and pages share.

with styled():
    figure = Figure()
    figure.subplots().plot(x, y, color=look(0).color)
    save(figure, out / "name")
"""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, StrMethodFormatter

from ._look.arms import PALETTE, look
from ._look.drawings import PHONE_IN, WIDTH_IN, Drawings
from ._look.pages import page_environment

__all__ = [
    "INK",
    "PHONE_IN",
    "WIDTH_IN",
    "Drawings",
    "drawing_of",
    "label_log_axis",
    "look",
    "page_environment",
    "save",
    "styled",
]

NARROW_IN = 5.0  # under this, as in one column of a paper, type is smaller and panels are stacked
FONT = "DejaVu Sans"  # which comes with matplotlib
INK = "#222222"
_FEWEST_LABELS = 3  # from which a value can be read off a log axis

STYLE: dict[Any, Any] = {
    "figure.figsize": (WIDTH_IN, 3.6),
    "figure.constrained_layout.use": True,
    "figure.dpi": 200,  # text is laid out at the size that it is drawn
    "savefig.dpi": 200,
    "font.size": 9.5,
    "axes.titlesize": 10.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.prop_cycle": f"cycler(color={list(PALETTE)})",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#E4E4E4",
    "lines.linewidth": 1.3,
    "lines.markersize": 4.5,
    "legend.frameon": False,
    "legend.handlelength": 3.2,
    "text.parse_math": False,  # a $ in a user's name is a dollar sign
    "hatch.linewidth": 0.5,
    "pdf.fonttype": 42,  # embedded TrueType: publishers refuse Type 3
    "svg.fonttype": "none",  # text stays text, to search and edit
    "svg.hashsalt": "curvecall",  # the same data gives the same file
}


def styled(
    width_in: float = WIDTH_IN, fonts: Sequence[str] = (FONT,)
) -> AbstractContextManager[None]:
    """Make and save a figure inside this. It also hides the user's own matplotlibrc."""
    sized: dict[Any, Any] = {
        "figure.figsize": (width_in, 3.6),
        "font.family": [*fonts, "sans-serif"],
    }
    if width_in < NARROW_IN:
        sized |= {"font.size": 7.5, "lines.linewidth": 1.0, "lines.markersize": 3.5}
    return matplotlib.style.context(STYLE | sized, after_reset=True)


class _ReadableLogLocator(LogLocator):
    """Powers of ten if enough are in view, and else ever finer round numbers."""

    def tick_values(self, vmin: float, vmax: float) -> Sequence[float]:
        low, high = sorted((vmin, vmax))
        for subs in ((1.0,), (1.0, 3.0), (1.0, 2.0, 5.0)):
            self.set_params(subs=subs)
            ticks = super().tick_values(low, high)
            if sum(low <= tick <= high for tick in ticks) >= _FEWEST_LABELS:
                return ticks
        even = MaxNLocator(5, steps=[1, 2, 5, 10], min_n_ticks=_FEWEST_LABELS)
        return [tick for tick in even.tick_values(low, high) if tick > 0]


def label_plainly(axis: Axis) -> None:
    axis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))


def label_log_axis(axis: Axis) -> None:
    """Plain numbers, as a log axis's default labels need mathtext, which the style turns off."""
    axis.set_major_locator(_ReadableLogLocator())
    label_plainly(axis)
    axis.set_minor_formatter(NullFormatter())


def save(figure: Figure, path_without_suffix: Path) -> None:
    """Writes a PNG, an SVG and a PDF."""
    path_without_suffix.parent.mkdir(parents=True, exist_ok=True)
    with _laid_out(figure):
        figure.savefig(f"{path_without_suffix}.png")
        figure.savefig(f"{path_without_suffix}.svg", metadata={"Date": None})
        figure.savefig(f"{path_without_suffix}.pdf", metadata={"CreationDate": None})


def drawing_of(figure: Figure) -> bytes:
    svg = io.BytesIO()
    with _laid_out(figure):
        figure.savefig(svg, format="svg", metadata={"Date": None})
    return svg.getvalue()


@contextmanager
def _laid_out(figure: Figure) -> Iterator[None]:
    # With any layout engine, even "none", each format would be drawn twice.
    no_layout: dict[Any, Any] = {"figure.constrained_layout.use": False}
    with matplotlib.rc_context(no_layout), warnings.catch_warnings():
        # The analysis has a line of its own for this.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        if engine := figure.get_layout_engine():
            engine.execute(figure)
        figure.set_layout_engine(None)
        yield
