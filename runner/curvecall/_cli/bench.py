"""The command `bench`."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any

import typer

from curvecall_analysis.format.files import PLOTS

from .._common.console import print_json, print_table, say
from .._common.errors import BadInput, Failure
from .._execution.folder import file_for_figures, folder_for_plots, save_figures
from .._experiment.curves import refuse_ephemeral, usable_curves
from .._experiment.entries import split_entries
from .._experiment.loading import load_settings
from .._experiment.own_code.libraries import Libraries
from .._jvm.catalogue import admit, catalogue
from .._jvm.plugins import is_reference
from .._studies.bench.cases import Case, marked, select_cases
from .._studies.bench.ephemeral import time_derivations
from .._studies.bench.timing import OPERATIONS, THRESHOLD, USUAL_OPERATIONS, check_timing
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
    allow_code: o.AllowCode = False,
    json: o.Json = False,
    out: o.Out = None,
) -> None:
    """Time the curves' and suites' operations with JMH, and plot them."""
    if suite and (timing or ephemeral):
        raise BadInput("--timing and --ephemeral take no --suite")
    flags: dict[str, object] = {"allow_weak": allow_weak, "allow_code": allow_code, "out": out}
    flags |= {} if ephemeral else {"curve": curve, "engine": engine}
    flags |= {} if ephemeral or timing else {"suite": suite}
    given = load_settings(flags)
    if ephemeral:
        if curve or engine or op or timing:
            raise BadInput("--ephemeral takes no --curve, --engine, --op or --timing")
        _time_ephemeral(quick, json, given.out)
        return
    curves = usable_curves(given.curve, allow_weak=given.allow_weak)
    refuse_ephemeral(curves)
    ops = split_entries("op", op or [], "--op") or (USUAL_OPERATIONS if timing else [])
    spellings = given.suite if "suite" in given.model_fields_set else []
    libraries = Libraries(given)
    engines = [libraries.engine(spelled) for spelled in given.engine]
    suites = [catalogue().suite(libraries.suite(spelled)) for spelled in spellings]
    admit(suites, allow_weak=given.allow_weak)
    cases = select_cases(curves, engines, ops, suites, with_peers=peers and not timing)
    libraries.avoid(case.engine for case in cases)
    for cipher in (own for suite in suites for own in libraries.ciphers_in(suite.name)):
        for warning in cipher.warnings:
            say(f"warning: {warning}")
    references = {each.name: each.reference for each in curves}
    (_check_timing if timing else _measure)(cases, references, libraries, quick, json, given.out)


def _measure(
    cases: list[Case],
    references: dict[str, str],
    libraries: Libraries,
    quick: bool,
    json: bool,
    out: str | None,
) -> None:
    # Imported late, as scipy and matplotlib take a second.
    from .._studies.bench.measure import FULL, QUICK, measure
    from .._studies.bench.plot import plot
    from .._studies.bench.tables import HEADINGS, NAME_COLUMNS, rows_of, write_tables

    with folder_for_plots(out) as folder:
        results = [
            replace(
                each,
                suite=each.suite and libraries.shown(each.suite),
                engine=libraries.shown(each.engine),
            )
            for each in measure(cases, references, QUICK if quick else FULL)
        ]
    _save(folder / "bench.json", results, json)
    write_tables(results, folder)
    if not json:
        print_table(HEADINGS, rows_of(results), NAME_COLUMNS)
    plot(results, folder / PLOTS / "bench")
    say(f"Tables: {folder / 'bench.csv'} and bench.tex")
    say(f"Plot: {folder / PLOTS / 'bench.png'}")


def _check_timing(
    cases: list[Case],
    references: dict[str, str],
    libraries: Libraries,
    quick: bool,
    json: bool,
    out: str | None,
) -> None:
    engines = {case.engine for case in cases if not is_reference(case.engine)}
    has_peer = any(catalogue().constant_time(engine) is None for engine in engines)
    if has_peer or any(case.op not in OPERATIONS for case in cases):
        raise BadInput(f"--timing checks {', '.join(OPERATIONS)}, and no peers")
    with file_for_figures(out, "timing.json") as file:
        found = check_timing(cases, references, _QUICK_TIMING_RUNS if quick else _TIMING_RUNS)
    found = [replace(each, engine=libraries.shown(each.engine)) for each in found]
    _save(file, found, json)
    say(f"Figures: {file}")
    if not json:
        headings = ["operation", "curve", "engine", "leak", "fixed µs", "random µs", "t"]
        rows = (
            [
                *(marked(each.op, each.weak), each.curve, each.engine),
                "FOUND" if each.leaks else "none found",
                *(f"{n:.1f}" for n in (each.fixed_mean_us, each.random_mean_us, each.t)),
            ]
            for each in found
        )
        print_table(headings, rows, text_columns=4)
    if any(each.leaks and each.constant_time for each in found):
        raise Failure(f"|t| reached {THRESHOLD} on an engine that claims constant time")


def _time_ephemeral(quick: bool, json: bool, out: str | None) -> None:
    with file_for_figures(out, "ephemeral.json") as file:
        times = time_derivations(_QUICK_SEEDS if quick else _SEEDS)
    _save(file, times, json)
    say(f"Figures: {file}")
    if not json:
        headings = ["curve", "seeds", "plain median ms", "sieve median ms", "plain / sieve"]
        rows = (
            [
                *(each.curve, str(each.seeds)),
                *(f"{n:.1f}" for n in (each.plain_median_ms, each.sieve_median_ms, each.ratio)),
            ]
            for each in times
        )
        print_table(headings, rows, text_columns=1)


def _save(file: Path, records: list[Any], also_print: bool) -> None:
    rows = [asdict(record) for record in records]
    save_figures(file, rows)
    if also_print:
        print_json(rows)
