"""Searches for each protection's capacity in turn, and saves what it finds."""

from contextlib import closing
from dataclasses import asdict
from functools import partial
from itertools import product
from pathlib import Path

from curvecall_analysis.format import files
from curvecall_analysis.format.manifest import Arm

from ..._common.console import say
from ..._common.files import scratch_folder
from ..._execution.folder import folder_for_plots, save_figures
from ..._experiment.loading import Experiment
from ..._experiment.protections import choose_protections
from ..._media.formats import choose_codecs, label_with
from ..._media.prepare import prepare_media
from .plot import plot
from .rounds import UNCOUNTED_S, Rounds
from .search import LIMIT_MS, Capacity, Round, search


def find_capacities(
    experiment: Experiment, max_calls: int, searches: int
) -> tuple[Path, list[dict[str, object]], dict[str, Capacity]]:
    """Returns the results folder, the rows of capacity.json, and each protection's capacity."""
    protections = choose_protections(experiment)
    codecs = choose_codecs(experiment)
    longer = {"media": ["audio"], "duration": experiment.duration + UNCOUNTED_S}
    found: dict[str, Capacity] = {}
    rows: dict[str, dict[str, object]] = {}
    with scratch_folder() as scratch:
        media = prepare_media(experiment.model_copy(update=longer), list(protections), scratch)
        with folder_for_plots(experiment.out) as folder:
            # The protections take turns, so that a drift of the host falls on all alike.
            for _, codec, protection in product(range(searches), codecs, protections):
                arm, medium = protections[protection], media[label_with("audio", codec, codecs)]
                name = arm.label + f"/{codec.spelled}" * (len(codecs) > 1)
                name += " (insecure)" * arm.weak
                with closing(Rounds(experiment, protection, medium, scratch)) as rounds:
                    latest = search(partial(_try, rounds, name), max_calls)
                earlier = found[name].searches if name in found else ()
                found[name] = Capacity([*earlier, latest], max_calls)
                say(f"{name}: search {len(earlier) + 1} of {searches} found {latest.calls} calls.")
                rows[name] = _row(arm, found[name], experiment.warmup) | {"codec": codec.spelled}
                # After each search, so that an interruption keeps those that are done.
                save_figures(folder / "capacity.json", list(rows.values()))
                plot(found, folder / files.PLOTS / "capacity")
    return folder, list(rows.values()), found


def _row(arm: Arm, capacity: Capacity, warmup: bool) -> dict[str, object]:
    return arm.model_dump(include={"curve", "suite", "engine", "weak", "plugins"}) | {
        "calls": capacity.middle.calls,
        "at_least": capacity.middle.calls == capacity.most,
        "limit_ms": LIMIT_MS,
        "warmup": warmup,
        "searches": [each.calls for each in capacity.searches],
        "stalled": any(each.stalled for each in capacity.searches),
        "cpu_ms_per_packet": capacity.middle.cpu_ms_per_packet,
        "rounds": [
            asdict(tried) | {"counts": tried.counts, "search": number}
            for number, each in enumerate(capacity.searches, start=1)
            for tried in each.rounds
        ],
    }


def _try(rounds: Rounds, name: str, calls: int) -> Round:
    tried = rounds.try_calls(calls)
    delay = "failed" if tried.delay_p99_ms is None else f"99% within {tried.delay_p99_ms:.2f} ms"
    void = f". Not counted: the host stood still for {tried.stalled_ms:.0f} ms"
    say(f"{name}, {calls} calls: {delay} ({tried.note}){'' if tried.counts else void}")
    return tried
