"""Runs the analysis, and prints its short table."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from curvecall_analysis.format.folder import open_folder

from .._common.console import print_table, say
from .._common.errors import Failure

_MOST_VERDICTS = 8  # more would bury the table; the report has them all


class TrialCounts(NamedTuple):
    used: int
    left_out: int


def conclude(folder: Path, failure: str | None) -> None:
    """Reports on a run, and then raises what went wrong in it, so that this comes last."""
    plots = bool(open_folder(folder).manifest.settings()["plots"])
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
    from curvecall_analysis.analyze import PlotOptions, analyze

    options = PlotOptions(only, labels, width_in) if plots else None
    analysis = analyze(folders, out, margin_ms, playout_ms, options)
    summary = analysis.summary
    print_table(list(analysis.table), zip(*analysis.table.values(), strict=True), text_columns=1)
    if 0 < len(analysis.verdicts) <= _MOST_VERDICTS:
        print("", *analysis.verdicts, sep="\n")
    for note in analysis.notes:
        say(f"note: {note}")
    print(f"\nReport: {analysis.report}")
    return TrialCounts(int(summary["trials"].sum()), int(summary["trials_failed"].sum()))
