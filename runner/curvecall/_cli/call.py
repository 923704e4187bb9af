"""call."""

from pathlib import Path
from typing import Annotated, Any

import typer

from curvecall_analysis.format.manifest import MediaRecord

from .._common.address import resolve_address
from .._common.call_key import given_key
from .._common.console import say
from .._common.errors import BadInput, Failure
from .._common.installation import COMMAND
from .._execution.by_hand import NO_KEY, ciphers_of, new_manifest, record_start
from .._execution.driver import (
    CLIENT_PATIENCE_MS,
    LINGER_ON_A_REAL_PATH_MS,
    client_settings,
    client_summary,
    decode_or_warn,
)
from .._execution.folder import claim_folder, release_folder, save_manifest
from .._experiment.loading import experiment_file, load_settings
from .._jvm.process import JavaProcess
from .._live.players import Players
from . import options as o


def call(
    context: typer.Context,
    address: Annotated[str, typer.Argument(metavar="HOST:PORT")],
    curve: Annotated[str | None, typer.Option(metavar="NAME", help="[default: EW256357]")] = None,
    suite: Annotated[str | None, typer.Option(metavar="NAME", help="[default: ecies]")] = None,
    engine: Annotated[
        str | None, typer.Option(metavar="NAME", help="[default: the fastest]")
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
    pcap: o.Pcap = None,
    keylog: o.Keylog = None,
    warmup: o.Warmup = None,
    allow_weak: o.AllowWeak = None,
    key_file: o.KeyFile = None,
    out: o.Out = None,
) -> None:
    """Call a `serve`, and store what arrives."""
    experiment = load_settings(context.params | {"media": None}, experiment_file())
    media_name = media_name or Path(experiment.media[0]).name  # as `serve` offers a file
    if "curve" not in experiment.model_fields_set:
        experiment = experiment.model_copy(update={"curve": experiment.curve[:1]})
    cipher, *others = ciphers_of(experiment)
    if others:
        raise BadInput("a call takes one curve and one suite")
    server, key = resolve_address(address), given_key(experiment.key_file)
    players = Players(play, sink, forward, wait)
    folder = claim_folder(experiment.out)
    manifest = new_manifest("call", experiment, [cipher], real_path=not server.host.is_loopback)
    save_manifest(folder, manifest)
    trial = folder / "trials" / "001"
    trial.mkdir()
    settings = client_settings(
        key or NO_KEY,
        cipher.protection,
        media_name,
        trial,
        pcap=experiment.pcap,
        keylog=experiment.keylog,
        warmup=experiment.warmup,
        patience_ms=CLIENT_PATIENCE_MS,
        linger_ms=LINGER_ON_A_REAL_PATH_MS,
        forward=players.wanted,
    )
    try:
        with players, JavaProcess("client", settings) as client:
            client.await_ready()
            client.send(server.for_java())
            started = client.expect("started", timeout_s=None)
            manifest.java_options["client"] = client.options
            manifest.media[media_name] = _media_record(started["stream"])
            entry = record_start(manifest, cipher, media_name, trial.name, started["call_id"])
            save_manifest(folder, manifest)
            players.attend(client, folder)
            client.expect("done", timeout_s=None)
        summary = client_summary(trial)
    except (BadInput, KeyboardInterrupt) as error:
        # A player that would not start means that no stream was asked for.
        if isinstance(error, BadInput) or not manifest.trials:
            release_folder(folder)
        else:
            say(f"Interrupted. What had arrived is in {trial}")
        raise
    except Failure as error:
        if manifest.trials:
            entry.state, entry.error = "failed", str(error)
            save_manifest(folder, manifest)
        else:
            release_folder(folder)  # there was no call, so the same --out may be tried again
        hint = " (a wrong call key gets no answer either)" if "no answer" in str(error) else ""
        raise Failure(f"the call to {server} failed: {error}{hint}") from None
    entry.state = "done"
    save_manifest(folder, manifest)
    entry.warnings = decode_or_warn(trial, summary["stream"])
    if summary["ended_early"]:
        entry.warnings.append("the stream ended early; the server says why")
    save_manifest(folder, manifest)
    print(
        f"Opened {summary['packets_opened']} of {summary['packets_announced']} packets into {trial}"
    )
    for warning in entry.warnings:
        say(f"warning: {warning}")
    players.finish()
    say(f"For delay and jitter: {COMMAND} analyze {folder} SERVERS-FOLDER")


def _media_record(stream: dict[str, Any]) -> MediaRecord:
    video = stream["codec"] == "jpeg"
    ptime_ms = 1000 * stream["ticks_per_unit"] / stream["clock_rate"]
    return MediaRecord(
        kind="video" if video else "audio",
        codec=stream["codec"],
        clock_rate=stream["clock_rate"],
        format="as the server prepared it",
        ptime_ms=None if video else float(f"{ptime_ms:.3g}"),
    )
