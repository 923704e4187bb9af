"""A row for each link: its delays, asked and measured, and each reading against its tolerance."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from curvecall_analysis.style import look, save, styled

from .checks import Reading
from .session import Calibration

_LEVELS = np.linspace(0.005, 0.995, 199)
_EDGE = 2.0  # in tolerances; a reading further off is drawn there


def plot(calibrations: Sequence[Calibration], shaper: str, path_without_suffix: Path) -> None:
    with styled():
        figure = Figure(figsize=(10, 0.5 + 2.1 * len(calibrations)))
        figure.suptitle(f"Link calibration (shaper: {shaper})", fontweight="bold")
        rows = figure.subplots(len(calibrations), 2, squeeze=False)
        for (left, right), calibration in zip(rows, calibrations, strict=True):
            _delays(left, calibration)
            _readings(right, calibration.readings)
        save(figure, path_without_suffix)


def _delays(axes: Axes, calibration: Calibration) -> None:
    curves = {"asked": calibration.asked_delays_ms, "measured": calibration.measured_delays_ms}
    for index, (label, delays) in enumerate(curves.items()):
        if len(delays):
            style, ms = look(index), np.quantile(delays, _LEVELS)
            axes.plot(ms, 100 * _LEVELS, label=label, color=style.color, linestyle=style.linestyle)
    axes.set(xlabel="Delay, less the host's own (ms)", ylabel="Probes (%)")
    axes.set_title(f"{calibration.link}, {calibration.direction}", wrap=True)
    axes.legend(loc="lower right")


def _readings(axes: Axes, readings: Sequence[Reading]) -> None:
    axes.axvspan(-1, 1, color=look(0).color, alpha=0.12, linewidth=0)
    labels = []
    for row, reading in enumerate(readings):
        measured = "nothing" if reading.measured is None else f"{reading.measured:.2f}"
        labels.append(f"{reading.quantity}: {measured} {reading.unit} (asked {reading.asked:.2f})")
        off = -np.inf if reading.measured is None else reading.measured - reading.asked
        marker, color = ("o", look(0).color) if reading.ok else ("X", look(1).color)
        axes.plot(np.clip(off / reading.tolerance, -_EDGE, _EDGE), row, marker, color=color)
    axes.set_yticks(range(len(readings)), labels)
    axes.set(
        xlim=(-1.1 * _EDGE, 1.1 * _EDGE),
        ylim=(len(readings) - 0.5, -0.5),
        xlabel="Measured less asked, in tolerances",
    )
