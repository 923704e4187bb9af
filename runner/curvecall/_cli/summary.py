"""Has the analysis run, and prints its short table."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from curvecall_analysis.format.folder import open_folder

from .._common.console import print_table, say
from .._common.errors import Failure

_MOST_VERDICTS = 8  # more would bury the table; the report has them all
_FIGURES = {
    "delay\nms": ("delay_mean_ms", ".2f"),
    "p99\nms": ("delay_p99_ms", ".2f"),
    "added\nms": ("added_delay_ms", ".2f"),
    "jitter\nms": ("jitter_ms", ".3f"),
    "loss\n%": ("loss_pct", ".2f"),
}


class TrialCounts(NamedTuple):
    used: int
    left_out: int


def conclude(folder: Path, failure: str | None) -> None:
    """Reports on a run, and then raises what went wrong in it, so that this comes last."""
    plots = bool(open_folder(folder).manifest.experiment.get("plots", True))
    if report([folder], folder, plots=plots).left_out or failure:
        raise Failure(failure or "some trials were left out of the figures; the report says why")


def report(
    folders: Sequence[Path],
    out: Path,
    margin_ms: float | None = None,
    playout_ms: float | None = None,
    plots: bool = True,
    only: Sequence[str] = (),
    labels: Sequence[str] = (),
    width_in: float | None = None,
) -> TrialCounts:
    # Imported late: it takes a second, which a mistyped flag should not wait for.
    from curvecall_analysis._view import PlotOptions
    from curvecall_analysis.analyze import analyze

    options = PlotOptions(only, labels, width_in) if plots else None
    analysis = analyze(folders, out, margin_ms, playout_ms, options)
    summary = analysis.summary
    figures = dict(_FIGURES)
    if (summary["clock_bound_ms"] > 0).any():
        figures["clock\n± ms"] = ("clock_bound_ms", ".2f")
    rows = [
        [
            row["arm"] + "".join(f" ({mark})" for mark in analysis.marks[row["arm"]]),
            str(row["trials"]),
            *(
                "-" if math.isnan(row[name]) else format(row[name], spec)
                for name, spec in figures.values()
            ),
        ]
        for row in summary.astype({name: float for name, _ in figures.values()}).to_dict("records")
    ]
    print_table(["arm", "trials", *figures], rows, text_columns=1)
    if 0 < len(analysis.verdicts) <= _MOST_VERDICTS:
        print("", *analysis.verdicts, sep="\n")
    for note in analysis.notes:
        say(f"note: {note}")
    print(f"\nReport: {analysis.report}")
    return TrialCounts(int(summary["trials"].sum()), int(summary["trials_failed"].sum()))
