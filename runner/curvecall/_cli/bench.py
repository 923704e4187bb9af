"""bench."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from .._common.console import print_json, print_table, say
from .._common.errors import BadInput, Failure
from .._execution.folder import file_for_figures, folder_for_plots, save_figures
from .._experiment.curves import refuse_ephemeral, usable_curves
from .._experiment.loading import load_settings, split_list
from .._jvm.catalogue import admit, catalogue
from .._studies.bench import ephemeral as ephemeral_times
from .._studies.bench import timing as timing_check
from .._studies.bench.cases import Case, marked, select_cases
from . import options as o

_TIMING_RUNS = 200_000
_QUICK_TIMING_RUNS = 20_000
_SEEDS = 201
_QUICK_SEEDS = 11


def bench(
    curve: o.Curves = None,
    engine: Annotated[
        o.Names, typer.Option(metavar="A,B", help="Engines or peers.  [default: all]")
    ] = None,
    op: Annotated[
        o.Names, typer.Option(metavar="A,B", help="Such as multiply,seal.  [default: all]")
    ] = None,
    suite: Annotated[
        o.Names, typer.Option(metavar="A,B", help="Whose seal and open to time.  [default: all]")
    ] = None,
    peers: Annotated[
        bool, typer.Option(help="Also time bc-stock, sunec, openssl and jitsi.")
    ] = True,
    quick: Annotated[bool, typer.Option("--quick", help="One fork, not four.")] = False,
    timing: Annotated[
        bool, typer.Option("--timing", help="Instead, check whether time depends on the scalar.")
    ] = False,
    ephemeral: Annotated[
        bool, typer.Option("--ephemeral", help="Instead, time the making of ephemeral curves.")
    ] = False,
    allow_weak: o.AllowWeak = None,
    json: o.Json = False,
    out: o.Out = None,
) -> None:
    """Time the curves' and suites' operations with JMH, and plot them."""
    if suite and (timing or ephemeral):
        raise BadInput("--timing and --ephemeral take no --suite")
    flags: dict[str, object] = {"allow_weak": allow_weak, "out": out}
    flags |= {} if ephemeral else {"curve": curve, "engine": engine}
    flags |= {} if ephemeral or timing else {"suite": suite}
    given = load_settings(flags)
    out = given.out
    if ephemeral:
        if curve or engine or op or timing:
            raise BadInput("--ephemeral takes no --curve, --engine, --op or --timing")
        _time_ephemeral(quick, json, out)
        return
    curves = usable_curves(given.curve, allow_weak=given.allow_weak)
    refuse_ephemeral(curves)
    ops = split_list("op", op) or (timing_check.OPERATIONS if timing else [])
    spellings = given.suite if "suite" in given.model_fields_set else []
    suites = [catalogue().suite(spelled) for spelled in spellings]
    admit(suites, allow_weak=given.allow_weak)
    cases = select_cases(
        curves,
        given.engine,
        ops,
        suites,
        with_peers=peers and not timing,
    )
    references = {each.name: each.reference for each in curves}
    if timing:
        _check_timing(cases, references, quick, json, out)
    else:
        _measure(cases, references, quick, json, out)


def _measure(
    cases: list[Case], references: dict[str, str], quick: bool, json: bool, out: str | None
) -> None:
    # Imported late, as scipy and matplotlib take a second.
    from .._studies.bench.measure import FULL, QUICK, measure
    from .._studies.bench.plot import plot

    with folder_for_plots(out) as folder:
        results = measure(cases, references, QUICK if quick else FULL)
    _keep(folder / "bench.json", results, json)
    if not json:
        print_table(
            ["operation", "suite", "curve", "engine", "µs", "±", "bytes allocated"],
            (
                [
                    marked(r.operation, r.weak),
                    r.suite or "-",
                    r.curve,
                    r.engine,
                    f"{r.mean_us:.3f}",
                    f"{r.error_us:.3f}",
                    "-" if r.allocated_bytes is None else f"{r.allocated_bytes:,.0f}",
                ]
                for r in results
            ),
            text_columns=4,
        )
    plot(results, folder / "plots" / "bench")
    say(f"Plot: {folder / 'plots' / 'bench.png'}")


def _check_timing(
    cases: list[Case], references: dict[str, str], quick: bool, json: bool, out: str | None
) -> None:
    if any(
        c.op not in timing_check.OPERATIONS or catalogue().constant_time(c.engine) is None
        for c in cases
    ):
        raise BadInput(f"--timing checks {' and '.join(timing_check.OPERATIONS)}, and no peers")
    with file_for_figures(out, "timing.json") as file:
        found = timing_check.check_timing(
            cases, references, _QUICK_TIMING_RUNS if quick else _TIMING_RUNS
        )
    _keep(file, found, json)
    say(f"Figures: {file}")
    if not json:
        print_table(
            ["operation", "curve", "engine", "leak", "fixed µs", "random µs", "t"],
            (
                [
                    *(marked(each.op, each.weak), each.curve, each.engine),
                    "FOUND" if each.leaks else "none found",
                    *(f"{n:.1f}" for n in (each.fixed_mean_us, each.random_mean_us, each.t)),
                ]
                for each in found
            ),
            text_columns=4,
        )
    if any(each.leaks and each.constant_time for each in found):
        raise Failure(
            f"|t| reached {timing_check.THRESHOLD} on an engine that claims constant time"
        )


def _time_ephemeral(quick: bool, json: bool, out: str | None) -> None:
    with file_for_figures(out, "ephemeral.json") as file:
        times = ephemeral_times.time_derivations(_QUICK_SEEDS if quick else _SEEDS)
    _keep(file, times, json)
    say(f"Figures: {file}")
    if not json:
        print_table(
            ["curve", "seeds", "plain median ms", "sieve median ms", "plain / sieve"],
            (
                [
                    *(each.curve, str(each.seeds)),
                    *(f"{n:.1f}" for n in (each.plain_median_ms, each.sieve_median_ms, each.ratio)),
                ]
                for each in times
            ),
            text_columns=1,
        )


def _keep(file: Path, records: list[Any], also_print: bool) -> None:
    rows = [asdict(record) for record in records]
    save_figures(file, rows)
    if also_print:
        print_json(rows)
