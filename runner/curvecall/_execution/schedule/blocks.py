"""Runs the pending trials block by block, and runs again those that were disturbed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from curvecall_analysis.format import files
from curvecall_analysis.format.manifest import FOR_ANOTHERS_STALL, AttemptState, Manifest, Trial

from ..._experiment.arm_plan import ArmPlan
from ..._experiment.sharing import (
    MOST_AT_ONCE,
    SideBySide,
    by_fresh_processes,
    side_by_side,
    worth_trying_side_by_side,
)
from ..endpoints.interface import Call, Launcher
from ..resume import set_aside
from .events import (
    AllCalled,
    CallsBegin,
    CallsEnded,
    Listener,
    RepeatEnded,
    StatesChanged,
    TrialsPlanned,
    TrialsRunAgain,
)
from .pool import Pool, open_pool
from .steps import Steps

if TYPE_CHECKING:
    from curvecall_analysis.progress import Progress

_MOST_RERUNS = 2


@dataclass(frozen=True)
class Schedule:
    folder: Path
    manifest: Manifest
    plans: Mapping[str, ArmPlan]  # by the arms' labels
    launch: Launcher
    steps: Steps
    progress: "Progress"
    emit: Listener
    may_overlap: bool  # whether the testbed can carry several of these calls at once

    def run(self) -> None:
        while True:
            pending = self._pending()
            self.emit(TrialsPlanned(len(pending)))
            for _, trials in groupby(pending, lambda trial: trial.repeat):
                self._run_repeat(list(trials))
                self.emit(RepeatEnded())
            self.emit(AllCalled())
            if not self._pending():
                return

    def _pending(self) -> list[Trial]:
        return [trial for trial in self.manifest.trials if trial.state == "pending"]

    def _run_repeat(self, trials: Sequence[Trial]) -> None:
        repeat = trials[0].repeat
        arms = {label: plan.arm for label, plan in self.plans.items()}
        while trials:
            for blocks in by_fresh_processes(trials, arms, MOST_AT_ONCE if self.may_overlap else 1):
                plans = [self.plans[trial.arm] for block in blocks for trial in block]
                with open_pool(self.launch, plans) as pool:
                    for block in blocks:
                        self._run_block(block, pool)
            trials = self._give_up_stalled_blocks(repeat)

    def _run_block(self, trials: Sequence[Trial], pool: Pool) -> None:
        period_ms = self.plans[trials[0].arm].medium.format.unit_ms
        is_a_guess = self._is_worth_a_guess(trials, period_ms)
        for calls in side_by_side(trials, period_ms, partial(self._keep_apart, is_a_guess)):
            self._call(calls, pool)
            offsets = {trial.arm: offset for trial, offset in calls if offset is not None}
            if is_a_guess and offsets and not self._keep_apart(False, offsets):
                overlapped = [trial for trial, _ in calls if _can_run_again(trial)]
                why = "the call beside it may have delayed it"
                self._give_up([(trial, why) for trial in overlapped], "overlapped")
                for trial in overlapped:
                    self._call([(trial, None)], pool)

    def _is_worth_a_guess(self, trials: Sequence[Trial], period_ms: float) -> bool:
        """Whether to run them side by side before any log shows that their packets keep apart."""
        plans = {trial.arm: self.plans[trial.arm] for trial in trials}
        earlier = (trial for trial in self.manifest.trials if trial.arm in plans)
        if any(trial.state == "done" or _tries(trial, "overlapped") for trial in earlier):
            return False
        arms = [plan.arm for plan in plans.values()]
        return worth_trying_side_by_side(arms, plans[trials[0].arm].link, period_ms)

    def _keep_apart(self, is_a_guess: bool, offsets: Mapping[str, float]) -> bool:
        if not all(self.plans[label].settings.allows_side_by_side for label in offsets):
            return False
        pinned = {"client", "server"} <= self.steps.quiet.record.cores.keys()
        return (is_a_guess and pinned) or self.progress.keep_apart(offsets, own_cores=pinned)

    def _call(self, together: SideBySide, pool: Pool) -> None:
        trials = [trial for trial, _ in together]
        calls = []
        for trial, offset_ms in together:
            trial.beside = [other.id for other in trials if other is not trial]
            trial.phase_ms = offset_ms
            folder = files.trial_folder(self.folder, trial.id)
            calls.append(Call(trial, self.plans[trial.arm], folder))
        self.emit(CallsBegin(trials))
        try:
            self.steps.take(calls, pool)
        finally:
            self.emit(StatesChanged())
        self.emit(CallsEnded(trials))

    def _give_up_stalled_blocks(self, repeat: int) -> list[Trial]:
        """A block's calls are compared because they met the same host, so none runs again alone."""
        blocks: dict[int, list[Trial]] = {}
        for trial in self.manifest.trials:
            may_rerun = self.plans[trial.arm].settings.rerun and _can_run_again(trial)
            if trial.repeat == repeat and may_rerun:
                blocks.setdefault(trial.block, []).append(trial)
        spoiled: list[tuple[Trial, str]] = []
        for block in blocks.values():
            if max(_tries(trial, "stalled") for trial in block) >= _MOST_RERUNS:
                continue
            found = [self.progress.disturbance(trial) for trial in block]
            if first := next(filter(None, found), None):
                reasons = [own or FOR_ANOTHERS_STALL + first for own in found]
                spoiled += zip(block, reasons, strict=True)
        self._give_up(spoiled, "stalled")
        return [trial for trial, _ in spoiled]

    def _give_up(self, spoiled: Sequence[tuple[Trial, str]], state: AttemptState) -> None:
        """All at once, so that Ctrl-C leaves none as done."""
        if not spoiled:
            return
        for trial, why in spoiled:
            trial.error = why
            set_aside(trial, self.folder, state)
        self.emit(StatesChanged())
        self.emit(TrialsRunAgain([trial for trial, _ in spoiled]))


def _can_run_again(trial: Trial) -> bool:
    """A call that its link cut off is the arm's worst result, which no second try may replace."""
    return trial.state == "done" and not trial.cut_off


def _tries(trial: Trial, state: AttemptState) -> int:
    return sum(attempt.state == state for attempt in trial.earlier_attempts)
