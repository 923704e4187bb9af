"""Prints the analysis's notes, short table and answer."""

from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING

from curvecall_analysis.format.folder import open_folder

from .._common.console import print_json, print_table, print_wrapped, say
from .._common.errors import Failure
from .._common.installation import COMMAND
from .._dashboard.live_page import LivePage
from .._media.player import Player
from .._scoring import SoundScorer

if TYPE_CHECKING:
    from curvecall_analysis.analyze import Analysis


def conclude(
    folder: Path, failure: str | None, json: bool = False, page: LivePage | None = None
) -> None:
    """Reports on a run, and then raises what went wrong in it, so that this comes last."""
    say("Writing the report.")
    # Imported late: it takes a second, which a mistyped flag should not wait for.
    from curvecall_analysis.analyze import PlotOptions, analyze

    plots = PlotOptions() if open_folder(folder).manifest.settings()["plots"] else None
    try:
        analysis = analyze(
            [folder],
            folder,
            plots=plots,
            player=Player(),
            scorer=SoundScorer(),
            with_other_shards=False,
        )
    except KeyboardInterrupt:
        again = f"{COMMAND} analyze {quote(str(folder))}"
        say(f"Interrupted after the calls. `{again}` writes the report.")
        raise
    failure = failure or analysis.fault
    if page:
        page.report_is_written(has_failed=bool(failure or analysis.breach))
    finish(analysis, failure, json)


def finish(analysis: "Analysis", failure: str | None, json: bool) -> None:
    """Prints the analysis, and then raises the failure or the breach of a budget."""
    for note in analysis.notes:
        say(f"note: {note}")
    failure = "; and ".join(filter(None, [failure, analysis.breach])) or None
    if json:
        print_json({"ok": not failure, "failure": failure, **analysis.as_json})
    else:
        _print_analysis(analysis)
    if failure:
        raise Failure(failure)


def _print_analysis(analysis: "Analysis") -> None:
    """The answer comes last, where the user's eye is."""
    shared, names, figures = analysis.table
    print_wrapped("", *filter(None, [shared]))
    cells = zip(*names.values(), *figures.values(), strict=True)
    print_table([*names, *figures], cells, text_columns=len(names))
    if answer := analysis.answer:
        print_wrapped("", answer.subject)
        for table in answer.tables:
            print_wrapped("", *filter(None, [table.title]))
            print_table(table.headings, table.rows, table.name_columns)
        if answer.tables:
            print()
        print_wrapped(*answer.lines, *filter(None, [answer.footnote]))
    if analysis.budget_lines:
        print_wrapped("", *analysis.budget_lines)
    print(f"\nReport: {analysis.report}")
