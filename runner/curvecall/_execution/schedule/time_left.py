"""How long a run that is under way still has to go, at the pace that it has had."""

import time

from curvecall_analysis.format.manifest import Manifest
from curvecall_analysis.format.settings import spelled_time

_ROUNDED_TO_S = 5


class TimeLeft:
    def __init__(self, manifest: Manifest) -> None:
        self._manifest = manifest
        self._started_s = time.monotonic()
        self._ended_before = self._ended()
        self._expected: int | None = None  # the trials that `--repeats auto` may make in all

    def expect(self, more_trials: int | None) -> None:
        """None if there is no telling."""
        self._expected = None if more_trials is None else self._ended() + more_trials

    def in_words(self) -> str:
        """Empty until a trial has ended."""
        ended, stopping = self._ended(), self._manifest.stopping
        if ended <= self._ended_before:
            return ""
        trial_s = (time.monotonic() - self._started_s) / (ended - self._ended_before)
        planned_s = trial_s * (len(self._manifest.trials) - ended)
        if not stopping:
            return f"about {_spelled(planned_s)} left"
        most_s = max(planned_s, stopping.limit_s - stopping.spent_s)
        if self._expected is None or trial_s * (self._expected - ended) >= most_s:
            return f"up to {_spelled(most_s)} left"
        return f"about {_spelled(max(planned_s, trial_s * (self._expected - ended)))} left"

    def _ended(self) -> int:
        return sum(trial.state not in ("pending", "running") for trial in self._manifest.trials)


def _spelled(seconds: float) -> str:
    return spelled_time(_ROUNDED_TO_S * max(1, round(seconds / _ROUNDED_TO_S)))
