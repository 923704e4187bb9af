"""The commands `run` and `analyze`.

They import most of what they need late, so that a mistyped flag or name is refused at once.
"""

from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from curvecall_analysis.format import files
from curvecall_analysis.format.settings import flag_of

from .._common.disk import refuse_if_read_only
from .._common.environment import variable
from .._common.errors import BadInput
from .._dashboard.live_page import LivePage
from .options import Json, takes_settings


@takes_settings
def run(
    context: typer.Context,
    file: Annotated[
        Path | None,
        typer.Argument(metavar="EXPERIMENT.toml", help="Settings, or - for standard input."),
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
    with LivePage() as page:
        if unfinished or variable("resume"):
            folder, failure = _resume(unfinished, context.params, page)
        else:
            folder, failure = _run_anew(file, context.params, page)
        from .summary import conclude

        conclude(folder, failure, json, page)


def _run_anew(
    file: Path | None, flags: Mapping[str, object], page: LivePage
) -> tuple[Path, str | None]:
    from .._experiment.loading import load_experiment
    from .._experiment.protections import refuse_unknown_names

    experiment = load_experiment(file, flags)
    refuse_unknown_names(experiment)
    from .._execution.run import run_experiment

    return run_experiment(experiment, page=page)


def _resume(
    unfinished: str | None, flags: Mapping[str, object], page: LivePage
) -> tuple[Path, str | None]:
    from .._execution.resume import folder_in_resume_variable
    from .._execution.run import SETTINGS_OF_RESUMING, resume
    from .._experiment.loading import setting

    time_limit = setting("time_limit", flags["time_limit"])
    folder = Path(unfinished) if unfinished else folder_in_resume_variable(time_limit)
    assert folder
    origin = "--resume" if unfinished else "RESUME in the environment"
    allowed = ("unfinished", "json", "allow_code", *SETTINGS_OF_RESUMING)
    for name, value in flags.items():
        if name not in allowed and value not in (None, [], ()):
            given = (
                "an experiment file" if name == "file" else flag_of(name, negated=value is False)
            )
            raise BadInput(f"{origin} takes its settings from {folder}, so leave out {given}")
    return resume(folder, flags, page=page)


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
        typer.Option(metavar="NAME=TEXT", help="What the report, plots and LaTeX call an arm."),
    ] = None,
    width: Annotated[
        float | None,
        typer.Option(metavar="INCHES", help="Of each plot.  [default: 7; for a sweep, 3.5]"),
    ] = None,
    json: Json = False,
) -> None:
    """Compute the summary, plots and report again. Several folders are merged.

    The margin, the playout buffer and the budgets stay the run's own unless you give them.
    The sound is scored again if another buffer would have played other packets.
    --only and --width change the plots, and no figure in a table.
    """
    from .._experiment.loading import load_settings

    given = load_settings(context.params)
    margin, playout = given.if_given("margin"), given.if_given("playout")
    out, plots = given.out, given.plots
    if not plots and (only or width is not None):
        raise BadInput("--only and --width change the plots, which are turned off")
    for folder in folders:
        if not any((folder / name).is_file() for name in (files.MANIFEST, files.SUMMARY)):
            inside = sorted(str(each.parent) for each in folder.glob(f"*/{files.MANIFEST}"))[-3:]
            hint = f". Analyze one of these inside it: {', '.join(inside)}" if inside else ""
            raise BadInput(f"{folder} is not a results folder: it has no manifest.json{hint}")
    in_place = len(folders) == 1 and (out is None or Path(out).resolve() == folders[0].resolve())
    if in_place:
        refuse_if_read_only(folders[0], "give --out a folder for the report")
    from curvecall_analysis.analyze import PlotOptions, analyze

    from .._execution.folder import folder_for_plots
    from .._media.player import Player
    from .._scoring import SoundScorer
    from .summary import finish

    options = PlotOptions(only or (), width) if plots else None
    with nullcontext(folders[0]) if in_place else folder_for_plots(out) as target:
        analysis = analyze(
            folders,
            target,
            margin,
            playout,
            options,
            given.budget,
            Player(),
            SoundScorer(),
            given.score,
            labels=label or (),
        )
    finish(analysis, analysis.lack, json)
