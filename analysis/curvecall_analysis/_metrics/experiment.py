"""Measures every trial of some results folders, and gathers the trials by arm."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from .._errors import ResultsError, UnusableTrialError
from .._read.merge import LeftOut, TrialSource, merge
from .._read.setup import ArmSetup
from .._read.shards import check_shards, differences_between, keep_processors_apart
from .._text import one_line
from ..format import files
from ..format.folder import Folder, open_folder
from ..format.listening import Scorer, scores_wanted
from ..format.manifest import Arm, MediaRecord
from ..format.settings import Buffer, default_of, flag_of
from .arm import ArmResults
from .listening import notes_on_scores, with_scores
from .measuring import measure_trial
from .notes import notes_on, on_trials
from .trial import CutOff, TrialResults


@dataclass(frozen=True)
class ExperimentResults:
    folders: list[Folder]
    arms: list[ArmResults]
    notes: list[str]  # what a reader must know, besides the trials that were left out
    margin_ms: float
    playout_ms: Buffer

    @property
    def all_notes(self) -> list[str]:
        left_out = on_trials("{} left out", self.left_out)
        return [one_line(note) for note in (*left_out, *self.notes)]

    @property
    def sequential(self) -> bool:
        """Whether a run looked at its figures to decide when to stop."""
        return any(folder.manifest.stopping for folder in self.folders)

    @property
    def media(self) -> dict[tuple[str, MediaRecord], Arm]:
        """Those that were played, by their keys and records, each with an arm that played it."""
        setups = (arm.setup for arm in self.arms if arm.setup.has_media)
        return {(setup.arm.media_key, setup.media): setup.arm for setup in setups}

    @property
    def left_out(self) -> list[LeftOut]:
        return [trial for arm in self.arms for trial in arm.left_out]


def measure_experiment(
    paths: Sequence[Path],
    margin_ms: float | None = None,
    playout_ms: Buffer | None = None,
    *,
    scores: Sequence[str] = (),
    scorer: Scorer | None = None,
    with_other_shards: bool = True,
) -> ExperimentResults:
    """The margin and the playout buffer default to the folders' own, and `scores` adds to theirs.

    A shard that has just run answers for its own trials alone, and so is without the others.
    """
    if not paths:
        raise ResultsError("no results folder was given")
    folders = [open_folder(path) for path in paths]

    def measure(source: TrialSource, setup: ArmSetup, buffer: Buffer) -> TrialResults | CutOff:
        found = measure_trial(source, setup, buffer)
        return found if isinstance(found, CutOff) else with_scores(found, scorer)

    return measure_folders(
        folders, margin_ms, playout_ms, measure, scores=scores, with_other_shards=with_other_shards
    )


def measure_folders(
    folders: list[Folder],
    margin_ms: float | None = None,
    playout_ms: Buffer | None = None,
    measure: Callable[[TrialSource, ArmSetup, Buffer], TrialResults | CutOff] = measure_trial,
    *,
    scores: Sequence[str] = (),
    with_other_shards: bool = False,
) -> ExperimentResults:
    notes = [*check_shards(folders), *differences_between(folders)]
    margin_ms = float(_setting("margin", margin_ms, folders, notes))
    playout_ms = _setting("playout", playout_ms, folders, notes)
    merged = merge(keep_processors_apart(folders), with_other_shards=with_other_shards)

    def as_analysed(setup: ArmSetup) -> ArmSetup:
        own_scores = _scores_of(setup, folders, scores)
        return replace(setup, scores=own_scores, adapts_playout=playout_ms == "adaptive")

    arms = {
        label: ArmResults(as_analysed(setup), [], [], [], merged.never_ran[label], [])
        for label, setup in merged.setups.items()
    }
    for trial in merged.left_out:
        arms[trial.arm].left_out.append(trial)
    for trial in merged.rerun:
        arms[trial.arm].rerun.append(trial)
    for source in merged.finished:
        arm = arms[source.record.arm]
        try:
            found = measure(source, arm.setup, playout_ms)
        except UnusableTrialError as error:
            arm.left_out.append(LeftOut(source.name, source.record.arm, str(error)))
            continue
        if isinstance(found, CutOff):
            arm.cut_off.append(found)
        else:
            arm.trials.append(found)
    notes += [
        *notes_on(list(arms.values()), folders),
        *notes_on_scores(list(arms.values())),
        *merged.notes,
    ]
    return ExperimentResults(folders, list(arms.values()), notes, margin_ms, playout_ms)


def _scores_of(setup: ArmSetup, folders: Sequence[Folder], given: Sequence[str]) -> tuple[str, ...]:
    if not any(files.spoken_of(folder.path, setup.arm.media_key).is_file() for folder in folders):
        return ()

    def recorded(name: str) -> list[str]:
        lists = (folder.manifest.experiment.get(name) for folder in folders)
        return [str(entry) for each in lists if isinstance(each, list) for entry in each]

    return scores_wanted([*given, *recorded("score")], recorded("budget"))


def _setting(
    name: str, given: Buffer | None, folders: Sequence[Folder], notes: list[str]
) -> Buffer:
    own = [found[name] for folder in folders if name in (found := folder.manifest.settings())]
    values = (own or [default_of(name)]) if given is None else [given]
    is_adaptive = name == "playout" and "adaptive" in values
    sizes_ms = set()
    for value in (each for each in values if not is_adaptive or each != "adaptive"):
        if not isinstance(value, int | float) or not 0 <= value < math.inf:
            raise ResultsError(
                f"the {name} must be a number of milliseconds from 0 up, not {value!r}"
            )
        sizes_ms.add(value)
    if len(sizes_ms) + is_adaptive > 1:
        sizes = f"{' and '.join(f'{ms:g}' for ms in sorted(sizes_ms))} ms"
        notes.append(
            f"The folders differ in {name} ({sizes}{', and adaptive' * is_adaptive}). "
            f"All figures use the smallest; {flag_of(name)} chooses another."
        )
    return min(sizes_ms) if sizes_ms else "adaptive"
