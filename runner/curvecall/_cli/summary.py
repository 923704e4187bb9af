"""Prints the analysis's notes, short table and answer."""

from pathlib import Path
from typing import TYPE_CHECKING

from curvecall_analysis.format.folder import open_folder

from .._common.console import print_table, print_wrapped, say
from .._common.errors import Failure

if TYPE_CHECKING:
    from curvecall_analysis.analyze import Analysis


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
    """The answer comes last, where the user's eye is."""
    for note in analysis.notes:
        say(f"note: {note}")
    print()
    print_table(list(analysis.table), zip(*analysis.table.values(), strict=True), text_columns=1)
    if answer := analysis.answer:
        print_wrapped("", answer.subject)
        if table := answer.table:
            print()
            print_table(table.headings, table.rows, table.name_columns)
            print()
        print_wrapped(*answer.lines)
    print(f"\nReport: {analysis.report}")
