"""What the runner asks about a run that is under way. It is not for other programs."""

from collections.abc import Collection, Mapping
from pathlib import Path
from statistics import median
from typing import NamedTuple

from ._dashboard.figures import Difference, Json, arm_figures, difference_of, shown_group
from ._dashboard.traces import Trace, traces_of
from ._dashboard.under_way import CallUnderWay
from ._metrics.declarations import METRICS
from ._metrics.experiment import ExperimentResults, measure_folders
from ._metrics.listening import listenings_of
from ._metrics.measuring import measure_trial
from ._metrics.stream import StreamResults
from ._metrics.trial import CutOff, TrialResults
from ._read.merge import TrialSource
from ._read.setup import ArmSetup
from ._report.terminal import standings
from ._stats.collisions import collision_share
from ._stats.comparisons import Comparison, compare
from ._stats.groups import Group, group_arms
from ._stats.settling import awaited, is_settled, likely_repeats
from .format.folder import Folder
from .format.listening import Listening
from .format.manifest import Manifest, Trial
from .format.settings import FIXED_REPEATS, Buffer

__all__ = ["CallUnderWay", "Difference", "Progress"]

_MOST_COLLISIONS = 0.02  # of a call's packets: too few to move a median
_RECENT_BLOCKS = 3


class ShownFrames(NamedTuple):
    ticks: list[int]
    sha256: str


class Progress:
    """Follows `manifest` as the runner changes it, and reads each call's logs once."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self._folder = Folder(folder, manifest)
        self._measured: dict[tuple[str, str | None], TrialResults | CutOff] = {}

    def disturbance(self, trial: Trial) -> str | None:
        """Why a call should run again. It asks the witnesses and the relay, never the figures."""
        return next(
            (each.disturbance for arm in self._results([trial]).arms for each in arm.trials), None
        )

    def shown_frames(self, trial: Trial) -> dict[Path, ShownFrames]:
        """Those that each viewer of this call would have seen, by the folder of its logs."""
        return {
            stream.source.receiver_logs: ShownFrames(
                frames.ticks[frames.is_shown].tolist(), frames.shown_sha256
            )
            for arm in self._results([trial]).arms
            for stream in arm.streams
            if (frames := stream.frames) and frames.is_shown is not None
        }

    def listenings(self, trial: Trial) -> dict[Path, Listening]:
        """What each listener of this call would have been played, by the folder of its logs."""
        measured = (each for arm in self._results([trial]).arms for each in arm.trials)
        return {heard.logs: heard for each in measured for heard in listenings_of(each)}

    def keep_apart(self, phases_ms: Mapping[str, float], *, own_cores: bool) -> bool:
        """Whether these arms' packets would miss each other. Each must have made a call before."""
        manifest = self._folder.manifest
        hosts = (manifest.server_host, manifest.client_host)
        if any(host and host.cores < 2 for host in hosts) and not own_cores:
            return False
        done = [t for t in manifest.trials if t.arm in phases_ms and t.state == "done"]
        blocks: dict[int, list[tuple[StreamResults, float]]] = {}
        for arm in self._results(done[-(_RECENT_BLOCKS + 1) * len(phases_ms) :]).arms:
            if arm.saturated or arm.outcome.ruined:
                return False
            for trial in arm.trials:
                call = trial.streams[0], phases_ms[arm.label]
                blocks.setdefault(trial.source.record.block, []).append(call)
        whole = [calls for calls in blocks.values() if len(calls) == len(phases_ms)]
        shares = [collision_share(calls, own_cores=own_cores) for calls in whole]
        return bool(shares) and median(shares) <= _MOST_COLLISIONS

    def standings(self) -> list[str]:
        """A line for the terminal, once there is an interval."""
        return standings([each for each in self._awaited() if not each.group.setup.arm.commands])

    def unsettled_arms(self) -> set[str]:
        """All arms of each medium and link that lacks an answer."""
        # An arm whose calls keep failing gets as many tries as in a run of fixed length.
        patient = self._folder.manifest.trials[-1].repeat < FIXED_REPEATS
        lacking = [c for c in self._awaited() if not is_settled(c) and (c.interval or patient)]
        return {member.results.label for each in lacking for member in each.group.members}

    def trials_to_settle(self) -> int | None:
        """How many more, if the scatter stays as it is. None if there is no telling."""
        more: dict[Group, int] = {}
        for each in self._awaited():
            if (repeats := likely_repeats(each)) is None:
                return None
            more[each.group] = max(more.get(each.group, 0), repeats - each.pairs)
        return sum(repeats * len(group.members) for group, repeats in more.items())

    def groups(self) -> list[Json]:
        """This and the next three are for the live page."""
        return [shown_group(group) for group in group_arms(self._results([]).arms)]

    def traces(self, trial: Trial) -> list[Trace]:
        measured = (each for arm in self._results([trial]).arms for each in arm.trials)
        return [trace for each in measured for trace in traces_of(each)]

    def figures(self, arms: Collection[str]) -> dict[str, Json]:
        results = self._results([t for t in self._folder.manifest.trials if t.arm in arms])
        asked = (arm for arm in results.arms if arm.label in arms)
        return {arm.label: arm_figures(arm, results.sequential) for arm in asked}

    def differences(self, trials: list[Trial]) -> tuple[list[Difference], list[str]]:
        """What a report on these trials would answer, and its notes."""
        results = self._results(trials)
        return [difference_of(each) for each in _leading(results) if each.pairs], results.all_notes

    def _awaited(self) -> list[Comparison]:
        return awaited(_leading(self._results(self._folder.manifest.trials)))

    def _results(self, trials: list[Trial]) -> ExperimentResults:
        manifest = self._folder.manifest.model_copy(update={"trials": trials})
        return measure_folders([Folder(self._folder.path, manifest)], measure=self._measure)

    def _measure(
        self, source: TrialSource, setup: ArmSetup, playout_ms: Buffer
    ) -> TrialResults | CutOff:
        if (key := (source.name, source.record.call_id)) not in self._measured:
            self._measured[key] = measure_trial(source, setup, playout_ms)
        return self._measured[key]


def _leading(results: ExperimentResults) -> list[Comparison]:
    roles = ((metric, metric.role(arm.setup)) for metric in METRICS for arm in results.arms)
    metrics = dict.fromkeys(
        metric for metric, role in roles if role.compared and role.compared.leads
    )
    return [c for c in compare(group_arms(results.arms), results, list(metrics)) if c.rules.leads]
