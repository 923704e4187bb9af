"""capacity."""

import tempfile
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .._common.console import print_json, print_table, say
from .._common.errors import BadInput
from .._execution.agents.server import MAX_CALLS
from .._execution.folder import folder_for_plots, refuse_if_taken, save_figures
from .._experiment.loading import experiment_file, load_settings
from .._experiment.protections import choose_ciphers
from .._media import prepare_media
from .._studies.capacity.search import LIMIT_MS, Round, search
from . import options as o

if TYPE_CHECKING:
    from .._studies.capacity.rounds import Rounds

_SHORTEST_ROUND_S, _LONGEST_ROUND_S = 0.5, 60


def capacity(
    context: typer.Context,
    curve: o.Curves = None,
    suite: o.Suites = None,
    engine: o.Engines = None,
    codec: o.Codec = None,
    ptime: o.Ptime = None,
    mtu: o.Mtu = None,
    duration: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Measured in each round.  [default: 5]")
    ] = None,
    max_calls: Annotated[
        int, typer.Option(metavar="N", min=1, max=MAX_CALLS, help="Search no further.")
    ] = MAX_CALLS,
    warmup: o.Warmup = None,
    allow_weak: o.AllowWeak = None,
    json: o.Json = False,
    out: o.Out = None,
) -> None:
    """Find the most audio calls at once that keep 99% of packets under 10 ms, on this host."""
    experiment = load_settings(context.params, experiment_file())
    if not _SHORTEST_ROUND_S <= experiment.duration <= _LONGEST_ROUND_S:
        raise BadInput(f"a round's duration is {_SHORTEST_ROUND_S} to {_LONGEST_ROUND_S} seconds")
    refuse_if_taken(experiment.out)
    ciphers = choose_ciphers(experiment)
    # Imported late, as pandas and matplotlib take a second.
    from .._studies.capacity.plot import plot
    from .._studies.capacity.rounds import RAMP_S, Rounds

    found, rows = {}, []
    with tempfile.TemporaryDirectory(prefix="curvecall") as scratch:
        longer = experiment.model_copy(
            update={"media": ["audio"], "duration": experiment.duration + RAMP_S}
        )
        stream = prepare_media(longer, [each.protection for each in ciphers], Path(scratch))[
            "audio"
        ]
        with folder_for_plots(experiment.out) as folder:
            for cipher in ciphers:
                arm = cipher.arm("audio", "ideal")
                name = arm.label.removesuffix("/audio/ideal") + " (insecure)" * arm.weak
                with Rounds(experiment, cipher.protection, stream, Path(scratch)) as rounds:
                    calls, tried = found[name] = search(partial(_try, rounds, name), max_calls)
                rows.append(
                    arm.model_dump(include={"curve", "suite", "engine", "weak"})
                    | {"calls": calls, "at_least": calls == max_calls, "limit_ms": LIMIT_MS}
                    | {"warmup": experiment.warmup, "rounds": [asdict(each) for each in tried]}
                )
                # After each cipher, so that an interruption keeps those that are done.
                save_figures(folder / "capacity.json", rows)
                plot(found, max_calls, folder / "plots" / "capacity")
    if json:
        print_json(rows)
    else:
        print_table(
            ["cipher", "calls"],
            (
                [name, f"{n} or more" if n == max_calls else str(n)]
                for name, (n, _) in found.items()
            ),
            text_columns=1,
        )
    say(f"Plot: {folder / 'plots' / 'capacity.png'}")


def _try(rounds: "Rounds", name: str, calls: int) -> Round:
    tried = rounds.try_calls(calls)
    delay = "failed" if tried.delay_p99_ms is None else f"99% within {tried.delay_p99_ms:.2f} ms"
    say(f"{name}, {calls} calls: {delay} ({tried.note})")
    return tried
