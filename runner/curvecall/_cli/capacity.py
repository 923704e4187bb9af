"""The command `capacity`."""

from typing import Annotated

import typer

from curvecall_analysis.format import files

from .._common.console import print_json, print_table, say
from .._common.errors import BadInput
from .._execution.folder import refuse_if_taken
from .._experiment.loading import experiment_file, load_settings
from .._jvm.orders import MAX_CALLS
from .options import Json, takes_settings

_SHORTEST_ROUND_S, _LONGEST_ROUND_S = 0.5, 60


@takes_settings
def capacity(
    context: typer.Context,
    duration: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Measured in each round.  [default: 5]")
    ] = None,
    max_calls: Annotated[
        int, typer.Option(metavar="N", min=1, max=MAX_CALLS, help="Search no further.")
    ] = MAX_CALLS,
    searches: Annotated[
        int, typer.Option(metavar="N", min=1, max=25, help="The answer is the median of so many.")
    ] = 3,
    json: Json = False,
) -> None:
    """Find the most audio calls at once that keep 99% of packets under 10 ms, on this host."""
    experiment = load_settings(context.params, experiment_file())
    if not _SHORTEST_ROUND_S <= experiment.duration <= _LONGEST_ROUND_S:
        raise BadInput(f"a round's duration is {_SHORTEST_ROUND_S} to {_LONGEST_ROUND_S} seconds")
    refuse_if_taken(experiment.out)
    # Imported late, as pandas and matplotlib take a second.
    from .._studies.capacity.study import find_capacities

    folder, rows, found = find_capacities(experiment, max_calls, searches)
    for name, capacity in found.items():
        if any(search.stalled for search in capacity.searches):
            say(f"warning: the host kept stalling, so it may carry more calls of {name} than this")
    if json:
        print_json(rows)
    else:
        cells = (
            [
                name,
                each.in_words,
                "{} to {}".format(*each.span) if searches > 1 else "-",
                "-" if (cpu_ms := each.middle.cpu_ms_per_packet) is None else f"{cpu_ms:.3f}",
            ]
            for name, each in found.items()
        )
        print_table(["cipher", "calls", "range", "CPU per packet\nms"], cells, text_columns=1)
    say(f"Plot: {folder / files.PLOTS / 'capacity.png'}")
