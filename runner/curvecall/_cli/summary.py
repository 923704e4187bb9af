"""Prints the analysis's short table, verdicts and notes."""

from pathlib import Path
from typing import TYPE_CHECKING

from curvecall_analysis.format.folder import open_folder

from .._common.console import print_table, say
from .._common.errors import Failure

if TYPE_CHECKING:
    from curvecall_analysis.analyze import Analysis

_MOST_VERDICTS = 8  # more would push the table off the screen; the report has them all


def conclude(folder: Path, failure: str | None) -> None:
    """Reports on a run, and then raises what went wrong in it, so that this comes last."""
    # Imported late: it takes a second, which a mistyped flag should not wait for.
    from curvecall_analysis.analyze import PlotOptions, analyze

    plots = PlotOptions() if open_folder(folder).manifest.settings()["plots"] else None
    analysis = analyze([folder], folder, plots=plots)
    print_analysis(analysis)
    if analysis.summary["trials_failed"].sum() or failure:
        raise Failure(failure or "some trials were left out of the figures; the report says why")


def print_analysis(analysis: "Analysis") -> None:
    print_table(list(analysis.table), zip(*analysis.table.values(), strict=True), text_columns=1)
    if 0 < len(analysis.verdicts) <= _MOST_VERDICTS:
        print("", *analysis.verdicts, sep="\n")
    for note in analysis.notes:
        say(f"note: {note}")
    print(f"\nReport: {analysis.report}")
