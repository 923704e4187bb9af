"""Searches for each protection's capacity in turn, and saves what it finds."""

from contextlib import closing
from dataclasses import asdict
from functools import partial
from pathlib import Path

from curvecall_analysis.format import files

from ..._common.console import say
from ..._common.files import scratch_folder
from ..._execution.folder import folder_for_plots, save_figures
from ..._experiment.loading import Experiment
from ..._experiment.protections import choose_protections
from ..._media.prepare import prepare_media
from .plot import plot
from .rounds import RAMP_S, Rounds
from .search import LIMIT_MS, Round, search


def find_capacities(
    experiment: Experiment, max_calls: int
) -> tuple[Path, list[dict[str, object]], dict[str, int]]:
    """Returns the results folder, the rows of capacity.json, and each protection's count."""
    protections = choose_protections(experiment)
    longer = {"media": ["audio"], "duration": experiment.duration + RAMP_S}
    found, rows = {}, []
    with scratch_folder() as scratch:
        media = prepare_media(experiment.model_copy(update=longer), list(protections), scratch)
        with folder_for_plots(experiment.out) as folder:
            for protection, arm in protections.items():
                name = arm.label + " (insecure)" * arm.weak
                with closing(Rounds(experiment, protection, media["audio"], scratch)) as rounds:
                    calls, tried = found[name] = search(partial(_try, rounds, name), max_calls)
                rows.append(
                    arm.model_dump(include={"curve", "suite", "engine", "weak"})
                    | {"calls": calls, "at_least": calls == max_calls, "limit_ms": LIMIT_MS}
                    | {"warmup": experiment.warmup, "rounds": [asdict(each) for each in tried]}
                )
                # After each protection, so that an interruption keeps those that are done.
                save_figures(folder / "capacity.json", rows)
                plot(found, max_calls, folder / files.PLOTS / "capacity")
    return folder, rows, {name: calls for name, (calls, _) in found.items()}


def _try(rounds: Rounds, name: str, calls: int) -> Round:
    tried = rounds.try_calls(calls)
    delay = "failed" if tried.delay_p99_ms is None else f"99% within {tried.delay_p99_ms:.2f} ms"
    say(f"{name}, {calls} calls: {delay} ({tried.note})")
    return tried
