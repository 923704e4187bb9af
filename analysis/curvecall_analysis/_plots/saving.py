"""Saves each plot in its files, and draws it again at the widths that the page needs."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from .._look.drawings import PHONE_IN, WIDTH_IN, Drawings
from ..sheet import write_csv
from ..style import drawing_of, save, styled
from .layout import Chart
from .parallel import run_all
from .selection import Plot

_Draw = Callable[[], Chart | None]  # in the style in force; None if there is nothing to show
Charts = dict[Plot, _Draw]


def save_plots(
    charts: Charts, width_in: float, fonts: Sequence[str], *, has_wide: bool
) -> dict[Plot, Plot]:
    """Gives each that had something to show its drawings. `remove_plots` must have run."""

    def page_widths(plot: Plot) -> tuple[float | None, float | None]:
        """Of its narrow drawing and its wide one."""
        return PHONE_IN if plot.in_sight else None, WIDTH_IN if has_wide else None

    with TemporaryDirectory() as scratch:

        def svg(plot: Plot, page_in: float) -> Path:
            if page_in == width_in:
                return plot.png.with_suffix(".svg")
            return Path(scratch, f"{plot.png.stem}-{page_in}.svg")

        def draw(plot: Plot, chart_of: _Draw) -> None:
            with styled(width_in, fonts):
                if not (chart := chart_of()):
                    return
                save(chart.figure, plot.png.with_suffix(""))
                cells = chart.data.astype(object).where(chart.data.notna(), None)
                write_csv(cells.columns, cells.to_numpy(), plot.png.with_suffix(".csv"))
            for page_in in set(filter(None, page_widths(plot))) - {width_in}:
                with styled(page_in, fonts):
                    if chart := chart_of():
                        svg(plot, page_in).write_bytes(drawing_of(chart.figure))

        def drawings(plot: Plot) -> Drawings:
            widths = page_widths(plot)
            return Drawings(*(svg(plot, each).read_bytes() if each else None for each in widths))

        run_all([partial(draw, *each) for each in charts.items()])
        return {p: replace(p, drawings=drawings(p)) for p in charts if p.png.exists()}
