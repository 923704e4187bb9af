"""The options that several commands share. Their defaults and limits are the experiment's."""

from typing import Annotated, Any

import typer

from .._experiment.loading import Experiment


def _setting(name: str, metavar: str, text: str) -> Any:
    default = Experiment.model_fields[name].default
    shown = ",".join(default) if isinstance(default, list) else default
    return typer.Option(f"--{name}", metavar=metavar, help=f"{text}  [default: {shown}]")


Names = list[str] | None

Curves = Annotated[Names, _setting("curve", "A,B", "Names (see `curve list`) or curve files.")]
Suites = Annotated[Names, _setting("suite", "A,B", "See `suite list`.")]
Engines = Annotated[
    Names,
    typer.Option(
        "--engine",
        metavar="A,B",
        help="See `curve list`; best gives each curve its fastest.  "
        "[default: the fastest that all the curves have]",
    ),
]
Media = Annotated[Names, _setting("media", "A,B", "The samples, or files of your own.")]
Codec = Annotated[str | None, _setting("codec", "NAME", "For audio: pcmu, pcma, l16 or opus.")]
Ptime = Annotated[
    float | None,
    typer.Option(metavar="MS", help="Of audio in a packet.  [default: 20; for l16, what fits]"),
]
Links = Annotated[Names, _setting("link", "A,B", "Profiles (see `link list`) or netem strings.")]
Shaper = Annotated[
    str | None, _setting("shaper", "NAME", "netem, relay, or auto for netem if it can run.")
]
Duration = Annotated[float | None, _setting("duration", "SECONDS", "Of each call.")]
Repeats = Annotated[int | None, _setting("repeats", "N", "Trials of each arm.")]
Seed = Annotated[
    int | None,
    typer.Option(metavar="N", help="For the trials' order and the link.  [default: random]"),
]
Mtu = Annotated[int | None, _setting("mtu", "BYTES", "The longest UDP payload.")]
Control = Annotated[
    bool | None,
    typer.Option(
        "--control/--no-control", help="Run the first arm twice, to show the noise floor."
    ),
]
Margin = Annotated[float | None, _setting("margin", "MS", "Times this close are equivalent.")]
Playout = Annotated[
    float | None, _setting("playout", "MS", "The buffer that a late packet misses.")
]
Pcap = Annotated[
    bool | None, typer.Option("--pcap/--no-pcap", help="Also write wire.pcap for each trial.")
]
Keylog = Annotated[
    bool | None,
    typer.Option("--keylog/--no-keylog", help="Also write each trial's capture and secret keys."),
]
Precompute = Annotated[
    bool | None,
    typer.Option(
        "--precompute/--no-precompute", help="Prepare ephemeral keys while the sender is idle."
    ),
]
Warmup = Annotated[
    bool | None,
    typer.Option("--warmup/--no-warmup", help="Without it, calls start sooner but time the JIT."),
]
Plots = Annotated[
    bool | None,
    typer.Option("--plots/--no-plots", help="Without them, the report has verdicts and tables."),
]
AllowWeak = Annotated[
    bool | None,
    typer.Option(
        "--allow-weak/--no-allow-weak", help="Accept a valid but insecure curve or suite."
    ),
]
Out = Annotated[
    str | None, typer.Option(metavar="DIR", help="[default: a new folder under results/]")
]
KeyFile = Annotated[
    str | None,
    typer.Option(metavar="FILE", help="Holds the call key, in hex.  [default: $CALL_KEY]"),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
