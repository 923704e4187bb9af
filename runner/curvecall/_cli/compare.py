"""The command `compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .._common.console import print_json, print_table, print_wrapped, say
from .._common.errors import Failure
from .._experiment.loading import load_settings
from .options import Json, takes_settings

if TYPE_CHECKING:
    from curvecall_analysis.before_after import BeforeAndAfter


@takes_settings
def compare(
    context: typer.Context,
    before: Annotated[Path, typer.Argument(metavar="BEFORE")],
    after: Annotated[Path, typer.Argument(metavar="AFTER")],
    gate: Annotated[
        bool,
        typer.Option(
            "--fail-if-worse",
            help="Exit 1 if a metric got worse, an arm is missing, or the runs cannot tell.",
        ),
    ] = False,
    json: Json = False,
) -> None:
    """Compare the like arms of two runs or benches, and list what differs between them."""
    given = load_settings(context.params)
    # Imported late, as they take a second.
    from curvecall_analysis.before_after import compare_benches, compare_folders, is_bench

    from .._scoring import SoundScorer

    margin, playout = given.if_given("margin"), given.if_given("playout")
    if is_bench(before) or is_bench(after):
        found = compare_benches(before, after, margin, for_gate=gate)
    else:
        found = compare_folders(before, after, margin, playout, SoundScorer(), for_gate=gate)
    for note in found.notes:
        say(f"note: {note}")
    if json:
        print_json(found.as_json())
    else:
        _print_changes(found)
        if gate:
            passes = "The gate passes: no metric is shown to be worse."
            verdict = "The gate fails:" if found.failure else passes
            print_wrapped("", verdict, *found.gate_lines)
    if gate and found.failure:
        raise Failure(found.failure)


def _print_changes(found: "BeforeAndAfter") -> None:
    if found.differences:
        rows = [
            [d.kind, d.name, _in_words(d.before), _in_words(d.after)] for d in found.differences
        ]
        print_table(["what differs", "", *map(str, found.folders)], rows)
    elif found.outcomes:  # a bench records no settings
        print("The runs have the same versions, hosts and settings.")
    for table in found.tables:
        print(f"\n{table.title}")
        print_table(table.headings, table.rows, 2)
        print_wrapped(table.sentence)
    print()
    for folder, labels in zip(found.folders, found.unmatched, strict=True):
        if labels:
            print_wrapped(f"Not compared, from {folder}: {', '.join(labels)}.")
    print_wrapped(
        "The runs are not paired, and a host's speed drifts between runs. So a time counts as "
        f"changed only if it moved by more than {found.margin_in_words}."
    )


def _in_words(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(str, value)) or "none"
    return "none" if value in (None, "") else str(value)
