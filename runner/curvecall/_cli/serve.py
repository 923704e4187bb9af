"""serve."""

import secrets
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from curvecall_analysis._text import counted

from .._common.address import DEFAULT_PORT, resolve_address
from .._common.call_key import KEY_BYTES, VARIABLE, given_key
from .._common.console import say
from .._common.errors import BadInput, Failure
from .._execution.agents.server import MAX_CALLS, server_settings
from .._execution.by_hand import NO_KEY, ciphers_of, new_manifest
from .._execution.driver import SERVER_PATIENCE_MS
from .._execution.folder import claim_folder, refuse_if_taken, save_manifest
from .._execution.serving import ServedCalls
from .._experiment.loading import Experiment, experiment_file, load_settings
from .._jvm.catalogue import Protection
from .._jvm.process import MANY_CALLS_FLAGS, JavaProcess
from .._live.source import prepare_sources
from .._media import announce_conversions, prepare_media
from .._media.prepared import Prepared, under_one_mtu
from . import options as o


def serve(
    context: typer.Context,
    listen: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Beyond loopback, callers need the call key.")
    ] = f"127.0.0.1:{DEFAULT_PORT}",
    curve: o.Curves = None,
    suite: o.Suites = None,
    engine: o.Engines = None,
    media: o.Media = None,
    source: Annotated[
        list[str] | None,
        typer.Option(
            metavar="mic|camera|ELEMENTS",
            help="Live media from GStreamer, offered as audio or video in place of the samples.",
        ),
    ] = None,
    codec: o.Codec = None,
    ptime: o.Ptime = None,
    duration: o.Duration = None,
    mtu: o.Mtu = None,
    precompute: o.Precompute = None,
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
            help=f"At once.  [default: {MAX_CALLS}; 1 with --source]",
        ),
    ] = None,
    warmup: o.Warmup = None,
    allow_weak: o.AllowWeak = None,
    key_file: o.KeyFile = None,
    out: o.Out = None,
) -> None:
    """Answer calls on any of the curves, suites and media given."""
    experiment = load_settings(context.params, experiment_file())
    refuse_if_taken(experiment.out)
    address, key = resolve_address(listen), given_key(experiment.key_file)
    if key is None and not address.host.is_loopback:
        example = f"{VARIABLE}={secrets.token_hex(KEY_BYTES)}"
        raise BadInput(
            "without a call key, serve listens on loopback only; "
            f"give both ends one, such as {example}"
        )
    ciphers = ciphers_of(experiment)
    protections = [cipher.protection for cipher in ciphers]
    with tempfile.TemporaryDirectory(prefix="curvecall") as scratch:
        prepared = _offer(experiment, source or [], protections, Path(scratch))
        folder = claim_folder(experiment.out)
        manifest = new_manifest(
            "serve", experiment, ciphers, real_path=not address.host.is_loopback
        )
        manifest.media = {name: each.record for name, each in prepared.items()}
        save_manifest(folder, manifest)
        offered = [(name, each.file, each.format, each.capture) for name, each in prepared.items()]
        settings = server_settings(
            address,
            key or NO_KEY,
            protections,
            offered,
            experiment.mtu,
            SERVER_PATIENCE_MS,
            folder / "trials",
            precompute=experiment.precompute,
            warmup=experiment.warmup,
            # A device serves one reader.
            max_calls=max_calls or (1 if source else min(calls or MAX_CALLS, MAX_CALLS)),
            total_calls=calls,
        )
        log = ServedCalls(folder, manifest, ciphers)
        with JavaProcess("server", settings, flags=MANY_CALLS_FLAGS) as server:
            try:
                address = address.model_copy(update=server.await_ready())
                manifest.java_options["server"] = server.options
                say(f"Serving {', '.join(prepared)} on {address}. Results: {folder}")
                announce_conversions(prepared)
                if not log.follow(server.events(timeout_s=None)):
                    raise Failure("the server ended early")
            except KeyboardInterrupt:
                log.stopping = True
                with suppress(Failure):  # it may have been starting or warming up
                    log.follow(server.last_events())
    save_manifest(folder, manifest)
    if log.source_failure:
        raise Failure(f"{log.source_failure}; the call was to last {experiment.duration:g} s")
    if log.failures and not log.stopping:
        raise Failure(f"{counted(log.failures, 'call')} failed here; the manifest says why")


def _offer(
    experiment: Experiment, sources: list[str], protections: list[Protection], scratch: Path
) -> dict[str, Prepared]:
    prepare_live = partial(prepare_sources, sources, experiment, protections, scratch)
    if sources and "media" not in experiment.model_fields_set:
        return prepare_live()
    prepare_files = partial(prepare_media, experiment, protections, scratch, by_label=True)
    live, files = under_one_mtu([prepare_live, prepare_files])
    if both := live.keys() & files.keys():
        raise BadInput(f"--source and --media would both be offered as {min(both)}")
    return live | files
