"""run and analyze."""

import tempfile
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from .._common.errors import BadInput, Failure
from .._execution.folder import folder_for_plots, refuse_if_taken
from .._execution.resume import folder_in_resume_variable
from .._execution.run import carry_out, resume
from .._execution.testbed import open_testbed
from .._experiment.loading import load_experiment, load_settings
from .._experiment.plan import make_plan
from . import options as o
from .summary import conclude, report


def run(
    context: typer.Context,
    file: Annotated[Path | None, typer.Argument(metavar="[EXPERIMENT.toml]")] = None,
    curve: o.Curves = None,
    suite: o.Suites = None,
    engine: o.Engines = None,
    media: o.Media = None,
    codec: o.Codec = None,
    ptime: o.Ptime = None,
    link: o.Links = None,
    shaper: o.Shaper = None,
    duration: o.Duration = None,
    repeats: o.Repeats = None,
    seed: o.Seed = None,
    mtu: o.Mtu = None,
    control: o.Control = None,
    margin: o.Margin = None,
    playout: o.Playout = None,
    pcap: o.Pcap = None,
    keylog: o.Keylog = None,
    precompute: o.Precompute = None,
    warmup: o.Warmup = None,
    plots: o.Plots = None,
    allow_weak: o.AllowWeak = None,
    out: o.Out = None,
    server: Annotated[
        str | None,
        typer.Option(
            metavar="HOST", help="Where `agent` runs. The link then defaults to the real path."
        ),
    ] = None,
    key_file: o.KeyFile = None,
    shard: Annotated[
        str | None,
        typer.Option(metavar="I/N", help="Run one share of the blocks, from 1/N to N/N."),
    ] = None,
    unfinished: Annotated[
        str | None,
        typer.Option("--resume", metavar="DIR", help="Run the trials that DIR has not finished."),
    ] = None,
) -> None:
    """Run an experiment, and write its plots and report.

    Lists multiply into arms. A flag beats the environment (CURVE, LINK, ...), which beats the file.
    """
    if folder := Path(unfinished) if unfinished else folder_in_resume_variable():
        _resume(folder, context.params, "--resume" if unfinished else "RESUME in the environment")
        return
    experiment = load_experiment(file, context.params)
    refuse_if_taken(experiment.out)
    with tempfile.TemporaryDirectory(prefix="curvecall") as name:
        scratch = Path(name)
        plan = make_plan(experiment, scratch)
        with open_testbed(experiment, plan.any_shaped, scratch) as testbed:
            folder, failure = carry_out(plan, testbed)
    conclude(folder, failure)


def _resume(folder: Path, flags: dict[str, object], origin: str) -> None:
    for name, value in flags.items():
        if name not in ("unfinished", "key_file") and value not in (None, [], ()):
            flag = ("--no-" if value is False else "--") + name.replace("_", "-")
            given = "an experiment file" if name == "file" else flag
            raise BadInput(f"{origin} takes its settings from {folder}, so leave out {given}")
    key_file = load_settings({"key_file": flags["key_file"]}).key_file
    with tempfile.TemporaryDirectory(prefix="curvecall") as scratch:
        failure = resume(folder, key_file, Path(scratch))
    conclude(folder, failure)


def analyze(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...")],
    out: Annotated[
        str | None,
        typer.Option(metavar="DIR", help="[default: DIR itself; for several, a new folder]"),
    ] = None,
    margin: o.Margin = None,
    playout: o.Playout = None,
    plots: o.Plots = None,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B", help="Plot these arms, curves, suites or engines alone."),
    ] = None,
    label: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=TEXT", help="What the plots call an arm. May be repeated."),
    ] = None,
    width: Annotated[
        float | None, typer.Option(metavar="INCHES", help="Of each plot.  [default: 7]")
    ] = None,
) -> None:
    """Compute the summary, plots and report again. Several folders are merged.

    The margin and the playout buffer stay the run's own unless you give them.
    --only, --label and --width change the plots, and no figure in a table.
    """
    given = load_settings({"out": out, "margin": margin, "playout": playout, "plots": plots})
    margin = given.margin if "margin" in given.model_fields_set else None
    playout = given.playout if "playout" in given.model_fields_set else None
    out, plots = given.out, given.plots
    if not plots and (only or label or width is not None):
        raise BadInput("--only, --label and --width change the plots, which are turned off")
    for folder in folders:
        if not (folder / "manifest.json").is_file():
            raise BadInput(f"{folder} is not a results folder: it has no manifest.json")
    in_place = len(folders) == 1 and (out is None or Path(out).resolve() == folders[0].resolve())
    with nullcontext(folders[0]) if in_place else folder_for_plots(out) as target:
        counts = report(folders, target, margin, playout, plots, only or (), label or (), width)
    if not counts.used:
        raise Failure("no trial could be used; the report says why")
