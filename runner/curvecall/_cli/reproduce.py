"""reproduce."""

from functools import partial
from typing import Annotated

import typer

from .._common.console import print_json, print_table, say
from .._common.errors import Failure, choose
from .._execution.folder import claim_folder
from .._execution.host import this_host
from .._experiment.loading import load_settings
from .._studies.reproduce.effort import FULL, QUICK
from . import options as o


def reproduce(
    parts: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[PART...]", help="ew256357, ecies, nums, ephemeral, cm1318.  [default: all]"
        ),
    ] = None,
    quick: Annotated[
        bool, typer.Option("--quick", help="Fewer samples, and RSA only to 3,072 bits.")
    ] = False,
    json: o.Json = False,
    out: o.Out = None,
) -> None:
    """Rerun what the papers claim, and report which claims hold here."""
    # Imported late: they take a second, which the other commands should not wait for.
    from .._studies.reproduce.page import VERDICTS, rows_of, tally, write_report
    from .._studies.reproduce.parts import PARTS, run_parts

    known = {part.name: part for part in PARTS}
    names = dict.fromkeys(choose("part", spelled, known) for spelled in parts or known)
    effort = QUICK if quick else FULL
    this_host()  # needs Java, whose absence should leave no folder behind
    folder = claim_folder(load_settings({"out": out}).out, first="plots")
    save = partial(write_report, folder, effort)
    try:
        outcomes = run_parts([known[name] for name in names], effort, folder, save)
    except KeyboardInterrupt:
        say(f"Interrupted. {folder / 'report.html'} has the claims that were finished.")
        raise
    if json:
        print_json(rows_of(outcomes))
    else:
        rows = [[outcome.part.name, *map(str, tally(outcome))] for outcome in outcomes]
        print_table(["part", *VERDICTS], rows, text_columns=1)
    (say if json else print)(f"\nReport: {folder / 'report.html'}")
    if failed := [outcome for outcome in outcomes if outcome.unfinished]:
        raise Failure("; ".join(f"{each.part.name}: {each.unfinished}" for each in failed))
