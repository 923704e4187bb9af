"""The command `serve`."""

from typing import Annotated

import typer

from ..._common.address import DEFAULT_PORT, LOOPBACK, resolve_address
from ..._common.errors import BadInput
from ..._execution import serving
from ..._execution.folder import refuse_if_taken
from ..._experiment.loading import experiment_file, load_settings
from ..._jvm.orders import MAX_CALLS
from ..options import takes_settings

_USUAL_MAX_CALLS = 500


@takes_settings
def serve(
    context: typer.Context,
    listen: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Beyond loopback, callers need the call key.")
    ] = f"{LOOPBACK}:{DEFAULT_PORT}",
    source: Annotated[
        list[str] | None,
        typer.Option(
            metavar="mic|camera|ELEMENTS",
            help="Live media from GStreamer, offered as audio or video in place of the samples.",
        ),
    ] = None,
    calls: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="End after N calls.  [default: at Ctrl-C]"),
    ] = None,
    max_calls: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=1,
            max=MAX_CALLS,
            help=f"At once.  [default: {_USUAL_MAX_CALLS}; 1 with --source]",
        ),
    ] = None,
) -> None:
    """Answer calls on any of the curves, suites and media given."""
    experiment = load_settings(context.params, experiment_file())
    if not experiment.two_way:
        if context.params["keylog"]:
            raise BadInput("--keylog logs the keys of what this end hears, so it needs --two-way")
        experiment = experiment.model_copy(update={"keylog": False})
    refuse_if_taken(experiment.out)
    # A live device can have only one reader.
    at_once = max_calls or (1 if source else min(calls or _USUAL_MAX_CALLS, _USUAL_MAX_CALLS))
    serving.serve(experiment, resolve_address(listen), source or [], at_once, calls)
