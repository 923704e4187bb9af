"""The commands `run` and `analyze`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from curvecall_analysis.format import files
from curvecall_analysis.format.settings import flag_of

from .._common.disk import refuse_if_read_only
from .._common.errors import BadInput
from .._execution.folder import folder_for_plots
from .._execution.resume import folder_in_resume_variable
from .._execution.run import SETTINGS_OF_RESUMING, resume, run_experiment
from .._experiment.loading import load_experiment, load_settings, setting
from .._media.player import Player
from .options import Json, takes_settings
from .summary import conclude, finish


@takes_settings
def run(
    context: typer.Context,
    file: Annotated[
        Path | None, typer.Argument(metavar="[EXPERIMENT.toml]", help="- reads standard input.")
    ] = None,
    unfinished: Annotated[
        str | None,
        typer.Option("--resume", metavar="DIR", help="Run the trials that DIR has not finished."),
    ] = None,
    json: Json = False,
) -> None:
    """Run an experiment, and write its plots and report.

    Lists multiply into arms. A flag beats the environment (CURVE, LINK, ...), which beats the file.
    """
    time_limit = setting("time_limit", context.params["time_limit"])
    folder = Path(unfinished) if unfinished else folder_in_resume_variable(time_limit)
    if not folder:
        conclude(*run_experiment(load_experiment(file, context.params)), json=json)
        return
    origin = "--resume" if unfinished else "RESUME in the environment"
    for name, value in context.params.items():
        if name not in ("unfinished", "json", *SETTINGS_OF_RESUMING) and value not in (
            None,
            [],
            (),
        ):
            given = (
                "an experiment file" if name == "file" else flag_of(name, negated=value is False)
            )
            raise BadInput(f"{origin} takes its settings from {folder}, so leave out {given}")
    conclude(*resume(folder, context.params), json=json)


@takes_settings
def analyze(
    context: typer.Context,
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...")],
    out: Annotated[
        str | None,
        typer.Option(metavar="DIR", help="[default: DIR itself; for several, a new folder]"),
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B", help="Plot these arms, curves, suites or engines alone."),
    ] = None,
    label: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=TEXT", help="What the plots call an arm. May be repeated."),
    ] = None,
    width: Annotated[
        float | None,
        typer.Option(metavar="INCHES", help="Of each plot.  [default: 7; for a sweep, 3.5]"),
    ] = None,
    json: Json = False,
) -> None:
    """Compute the summary, plots and report again. Several folders are merged.

    The margin, the playout buffer and the budgets stay the run's own unless you give them.
    --only, --label and --width change the plots, and no figure in a table.
    """
    given = load_settings(context.params)
    margin, playout = given.if_given("margin"), given.if_given("playout")
    out, plots = given.out, given.plots
    if not plots and (only or label or width is not None):
        raise BadInput("--only, --label and --width change the plots, which are turned off")
    for folder in folders:
        if not (folder / files.MANIFEST).is_file():
            inside = sorted(str(each.parent) for each in folder.glob(f"*/{files.MANIFEST}"))[-3:]
            hint = f". Analyze one of these inside it: {', '.join(inside)}" if inside else ""
            raise BadInput(f"{folder} is not a results folder: it has no manifest.json{hint}")
    from curvecall_analysis.analyze import PlotOptions, analyze  # late, as it takes a second

    options = PlotOptions(only or (), label or (), width) if plots else None
    in_place = len(folders) == 1 and (out is None or Path(out).resolve() == folders[0].resolve())
    if in_place:
        refuse_if_read_only(folders[0], "give --out a folder for the report")
    with nullcontext(folders[0]) if in_place else folder_for_plots(out) as target:
        analysis = analyze(folders, target, margin, playout, options, given.budget, Player())
    is_empty = not analysis.summary["trials"].sum()
    finish(analysis, "no trial could be used; the report says why" if is_empty else None, json)
