"""The command `call`."""

from pathlib import Path
from typing import Annotated

import typer

from ..._common.address import resolve_address
from ..._execution import calling
from ..._experiment.loading import experiment_file, load_settings
from ..._live.players import Players
from ..options import takes_settings


@takes_settings
def call(
    context: typer.Context,
    address: Annotated[str, typer.Argument(metavar="HOST:PORT")],
    curve: Annotated[str | None, typer.Option(metavar="NAME", help="[default: EW256357]")] = None,
    suite: Annotated[str | None, typer.Option(metavar="NAME", help="[default: ecies]")] = None,
    engine: Annotated[
        str | None, typer.Option(metavar="NAME", help="[default: the fastest in Java]")
    ] = None,
    media_name: Annotated[
        str | None,
        typer.Option(
            "--media", metavar="NAME", help="One that the server offers.  [default: audio]"
        ),
    ] = None,
    play: Annotated[bool, typer.Option("--play", help="Play it through GStreamer.")] = False,
    sink: Annotated[
        str | None, typer.Option(metavar="ELEMENTS", help="Play it into this GStreamer sink.")
    ] = None,
    forward: Annotated[
        str | None,
        typer.Option(metavar="HOST:PORT", help="Pass the opened RTP on, and write stream.sdp."),
    ] = None,
    wait: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS",
            help="From stream.sdp to the stream.  [default: until Enter; 3 without a terminal]",
        ),
    ] = None,
) -> None:
    """Call a `serve`, and store what arrives."""
    experiment = load_settings(context.params | {"media": None}, experiment_file())
    media_name = media_name or Path(experiment.media[0]).name  # as `serve` offers a file
    if "curve" not in experiment.model_fields_set:
        experiment = experiment.model_copy(update={"curve": experiment.curve[:1]})
    server = resolve_address(address)
    calling.call(experiment, server, media_name, Players(play, sink, forward, wait))
