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
    json: Json = False,
) -> None:
    """Find the most audio calls at once that keep 99% of packets under 10 ms, on this host."""
    experiment = load_settings(context.params, experiment_file())
    if not _SHORTEST_ROUND_S <= experiment.duration <= _LONGEST_ROUND_S:
        raise BadInput(f"a round's duration is {_SHORTEST_ROUND_S} to {_LONGEST_ROUND_S} seconds")
    refuse_if_taken(experiment.out)
    # Imported late, as pandas and matplotlib take a second.
    from .._studies.capacity.study import find_capacities

    folder, rows, counts = find_capacities(experiment, max_calls)
    if json:
        print_json(rows)
    else:
        cells = ([name, f"{n} or more" if n == max_calls else str(n)] for name, n in counts.items())
        print_table(["cipher", "calls"], cells, text_columns=1)
    say(f"Plot: {folder / files.PLOTS / 'capacity.png'}")
