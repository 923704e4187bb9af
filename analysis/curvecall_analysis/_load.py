"""A results folder as pandas frames."""

from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

import pandas as pd

from ._metrics.data_frames import packet_frame, stream_frame, summary_frame, trial_frame
from ._metrics.experiment import measure_experiment
from ._stats.comparisons import compare, comparison_frame
from ._stats.groups import group_arms


@dataclass(frozen=True)
class Frames:
    summary: pd.DataFrame
    """A row for each arm, as in summary.csv."""
    comparisons: pd.DataFrame
    """As in comparisons.csv."""
    trials: pd.DataFrame
    """A row for each trial that counts."""
    packets: pd.DataFrame
    """A row for each opened packet."""
    notes: list[str]
    """What was left out and why, and whatever else the report would warn of."""
    streams: pd.DataFrame = field(default_factory=pd.DataFrame)
    """A row for each arm and stream, as in streams.csv."""


def load(
    *folders: str | PathLike[str], margin_ms: float | None = None, playout_ms: float | None = None
) -> Frames:
    """Computes everything from the logs, and writes nothing. Several folders are merged.

    The margin and the playout buffer default to the run's own. Raises ResultsError if the folders
    cannot be read or merged.
    """
    results = measure_experiment([Path(folder) for folder in folders], margin_ms, playout_ms)
    return Frames(
        summary=summary_frame(results.arms),
        comparisons=comparison_frame(compare(group_arms(results.arms), results)),
        trials=trial_frame(results.arms),
        packets=packet_frame(results.arms),
        notes=results.all_notes,
        streams=stream_frame(results.arms),
    )
