"""`--repeats auto`: after each repeat, plans the next or says why there is none."""

from collections.abc import Collection

from curvecall_analysis.format.manifest import Manifest, Stopping
from curvecall_analysis.format.settings import FIXED_REPEATS, MOST_REPEATS, seconds_in

from .plan import FIRST_REPEATS, Plan, schedule, trial_id

_DEFAULT_LIMIT_S = 600


def stopping_of(plan: Plan) -> Stopping | None:
    """None if the count of repeats is fixed."""
    limit = plan.experiment.time_limit
    limit_s = seconds_in(limit) if limit else _DEFAULT_LIMIT_S
    return None if plan.repeats else Stopping(limit_s=limit_s)


def add_repeat_or_stop(plan: Plan, manifest: Manifest, unsettled: Collection[str]) -> None:
    """Only the blocks of the arms in `unsettled` are repeated."""
    stopping, trials = manifest.stopping, manifest.trials
    assert stopping
    done = trials[-1].repeat
    added = [
        trial
        for trial in schedule(list(plan.arms), done + 1, manifest.seed)
        if trial.repeat > done and trial.arm in unsettled
    ]
    # Without a limit of the user's own, a large experiment still gets as many as a fixed one.
    least = FIRST_REPEATS if plan.experiment.time_limit else FIXED_REPEATS
    expected_s = stopping.spent_s * (1 + len(added) / len(trials))
    if not added:
        stopping.ended = "settled"
    elif done >= MOST_REPEATS:
        stopping.ended = "most_repeats"
    elif done >= least and expected_s > stopping.limit_s:
        stopping.ended = "time_limit"
    else:
        for trial in added:
            trial.id = trial_id(len(trials) + 1, trial.arm)
            trials.append(trial)
