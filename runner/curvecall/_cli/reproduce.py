"""The command `reproduce`."""

from functools import partial
from typing import Annotated

import typer

from curvecall_analysis.format.files import PLOTS, REPORT

from .._common.console import print_json, print_table, say
from .._common.errors import Failure, choose
from .._execution.agents.host import this_host
from .._execution.folder import claim_folder
from .._experiment.loading import setting
from .._studies.reproduce.sampling import FULL, QUICK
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
    # Imported late, as scipy and matplotlib take a second.
    from .._studies.reproduce.parts import PARTS, run_parts
    from .._studies.reproduce.report import VERDICTS, rows_of, tally, write_report

    known = {part.name: part for part in PARTS}
    names = dict.fromkeys(choose("part", spelled, known) for spelled in parts or known)
    sampling = QUICK if quick else FULL
    this_host()  # fails if there is no Java, before a folder is made
    folder = claim_folder(setting("out", out), first=PLOTS)
    save = partial(write_report, folder, sampling)
    try:
        outcomes = run_parts([known[name] for name in names], sampling, folder, save)
    except KeyboardInterrupt:
        say(f"Interrupted. {folder / REPORT} has the claims that were finished.")
        raise
    if json:
        print_json(rows_of(outcomes))
    else:
        rows = [[outcome.part.name, *map(str, tally(outcome))] for outcome in outcomes]
        print_table(["part", *VERDICTS], rows, text_columns=1)
    (say if json else print)(f"\nReport: {folder / REPORT}")
    if failed := [outcome for outcome in outcomes if outcome.unfinished]:
        raise Failure("; ".join(f"{each.part.name}: {each.unfinished}" for each in failed))
