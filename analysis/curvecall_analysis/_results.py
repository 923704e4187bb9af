"""Measures every trial of some results folders, and gathers the trials by arm."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from curvecall_analysis._arm import ArmResults
from curvecall_analysis._errors import ResultsError, UnusableTrialError
from curvecall_analysis._merge import LeftOut, merge
from curvecall_analysis._remarks import remarks_on
from curvecall_analysis._shards import check_shards, differences_between, keep_processors_apart
from curvecall_analysis._text import one_line
from curvecall_analysis._trial import measure_trial
from curvecall_analysis.format.folder import Folder, open_folder
from curvecall_analysis.format.manifest import DEFAULT_MARGIN_MS, DEFAULT_PLAYOUT_MS


@dataclass(frozen=True)
class Results:
    folders: list[Folder]
    arms: list[ArmResults]
    remarks: list[str]  # what a reader must know, besides the trials that were left out
    margin_ms: float
    playout_ms: float

    @property
    def notes(self) -> list[str]:
        left_out = [
            f"Trial {trial.name} ({trial.arm}) is left out: {trial.reason.rstrip('.')}."
            for trial in self.left_out
        ]
        return [one_line(note) for note in (*left_out, *self.remarks)]

    @property
    def left_out(self) -> list[LeftOut]:
        return [trial for arm in self.arms for trial in arm.left_out]


def load_results(
    paths: Sequence[Path], margin_ms: float | None = None, playout_ms: float | None = None
) -> Results:
    """A setting that is not given is the folders' own."""
    if not paths:
        raise ResultsError("no results folder was given")
    folders = [open_folder(path) for path in paths]
    notes = [*check_shards(folders), *differences_between(folders)]
    margin_ms = _setting("margin", margin_ms, folders, DEFAULT_MARGIN_MS, notes)
    playout_ms = _setting("playout", playout_ms, folders, DEFAULT_PLAYOUT_MS, notes)
    merged = merge(keep_processors_apart(folders))
    arms = {label: ArmResults(setup, [], [], []) for label, setup in merged.setups.items()}
    for trial in merged.left_out:
        arms[trial.arm].left_out.append(trial)
    for trial in merged.rerun:
        arms[trial.arm].rerun.append(trial)
    for call in merged.calls:
        arm = arms[call.arm]
        try:
            arm.trials.append(measure_trial(call, arm.setup, playout_ms))
        except UnusableTrialError as error:
            arm.left_out.append(LeftOut(call.name, call.arm, str(error)))
    notes += [*remarks_on(list(arms.values()), folders), *merged.notes]
    return Results(folders, list(arms.values()), notes, margin_ms, playout_ms)


def _setting(
    name: str, given: float | None, folders: Sequence[Folder], default: float, notes: list[str]
) -> float:
    own = [f.manifest.experiment[name] for f in folders if name in f.manifest.experiment]
    values = set()
    for value in (own or [default]) if given is None else [given]:
        if not isinstance(value, int | float) or not 0 <= value < math.inf:
            raise ResultsError(
                f"the {name} must be a number of milliseconds from 0 up, not {value!r}"
            )
        values.add(value)
    if len(values) > 1:
        notes.append(
            f"The folders differ in {name} ({' and '.join(f'{v:g}' for v in sorted(values))} ms). "
            f"All figures use the smallest; --{name} chooses another."
        )
    return min(values)
