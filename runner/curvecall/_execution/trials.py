"""Runs trials: starts their processes, makes their calls, and records how each one ended."""

import shutil
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel

from curvecall_analysis.format import files
from curvecall_analysis.format.manifest import Arm, AttemptState, HostLoad, Manifest, Trial
from curvecall_analysis.format.records import ClientRecord, ClientsRecord, Health
from curvecall_analysis.format.settings import Settings
from curvecall_analysis.format.topology import topology_of

from .._common.console import say
from .._common.errors import Failure, began_with_ctrl_c, code_of
from .._experiment.plan import Plan
from .._experiment.sweep import settings_at
from .._experiment.turns import Phases, batches, contender, seem_apart, turns
from .._host.load import load_during
from .._jvm.catalogue import Protection
from .._scoring import Scoring, play_out
from .agents.channel import Disconnected
from .agents.interface import StoredOffer
from .cut_off import link_explains_silence
from .driver import (
    Calls,
    TrialProcesses,
    read_client_record,
    read_clients_record,
)
from .quiet import QuietHost, Watched
from .replays import LinkRequests, write_stretch
from .requests import call_terms, calls_in_a_trial, client_order, server_request, store_offers
from .resume import set_aside
from .testbed import Testbed

if TYPE_CHECKING:
    from curvecall_analysis.progress import Progress

    from .._dashboard.dashboard import Dashboard

# A saturated arm may take many times its duration, and is still worth measuring.
_SLOWEST_CALL = 50
_SPARE_S = 120
_PATIENCES_OF_A_CALL = 3  # for its hello, its handshake and its end
_MOST_RERUNS = 2


class DiskFull(Failure):
    pass


@dataclass
class _Call:
    trial: Trial
    arm: Arm
    folder: Path
    processes: TrialProcesses
    handle: Calls | None = None
    limit_s: float = 0
    cpu_ms: float = 0  # of its two ends, as far as they are on the client's host


@dataclass
class TrialRunner:
    plan: Plan
    testbed: Testbed
    links: LinkRequests
    quiet: QuietHost
    manifest: Manifest
    folder: Path
    progress: "Progress"
    save: Callable[[], None]
    dashboard: "Dashboard | None" = None

    def __post_init__(self) -> None:
        self.arms = {arm.label: arm for arm in self.plan.arms}
        self._offers: dict[str, dict[Protection, StoredOffer]] = {}
        self._processes: dict[object, tuple[str, TrialProcesses]] = {}  # with their first trial
        self._scoring = Scoring(self.plan.media, self.progress)
        kinds: Counter[tuple[object, str]] = Counter()
        for key, point in {arm.media_key: arm.point for arm in self.plan.arms}.items():
            medium, variant = self.plan.media[key], point and point.varies == "packets" and point
            kinds[variant, (kind := medium.record.kind)] += 1
            asked_as = kind if (count := kinds[variant, kind]) == 1 else f"{kind} {count}"
            self._offers[key] = store_offers(self.testbed, asked_as, medium)

    def run_repeat(
        self, trials: Sequence[Trial], at_once: int, begin: Callable[[str], None]
    ) -> None:
        """Raises Disconnected or DiskFull if no later trial could run either."""
        repeat = trials[0].repeat
        while trials:
            for turn in turns(trials, self.arms, at_once):
                self.run_turn(turn, begin)
            trials, begin = self._give_up_stalled_blocks(repeat), _count_nothing

    def run_turn(self, turn: Sequence[Sequence[Trial]], begin: Callable[[str], None]) -> None:
        self._processes.clear()
        with ExitStack() as running:
            for trials in turn:
                self._run_block(trials, begin, partial(self._run_and_save, turn, running))
            try:
                running.close()
            except Failure as error:  # all logs are in, so only Ctrl-C still matters
                if began_with_ctrl_c(error):
                    raise

    def _run_block(
        self, trials: Sequence[Trial], begin: Callable[[str], None], run: Callable[[Phases], None]
    ) -> None:
        arms = [self.arms[trial.arm] for trial in trials]
        period_ms = self.plan.media[arms[0].media_key].format.unit_ms
        earlier = (trial for trial in self.manifest.trials if self.arms[trial.arm] in arms)
        untried = not any(t.state == "done" or _tries(t, "overlapped") for t in earlier)
        on_trust = untried and seem_apart(arms, self.plan.links[arms[0].link_key], period_ms)
        for batch in batches(trials, period_ms, partial(self._keep_apart, on_trust)):
            for trial, _ in batch:
                begin(f"{trial.arm}, repeat {trial.repeat}")
            run(batch)
            phases = {trial.arm: phase for trial, phase in batch if phase is not None}
            if on_trust and phases and not self._keep_apart(False, phases):
                overlapped = [trial for trial, _ in batch if _can_run_again(trial)]
                why = "the call beside it may have delayed it"
                self._give_up([(trial, why) for trial in overlapped], "overlapped")
                for trial in overlapped:
                    run([(trial, None)])

    def _keep_apart(self, on_trust: bool, phases: Mapping[str, float]) -> bool:
        settings = self.plan.experiment
        # The logs show neither the compiler's work nor that on keys made in advance.
        if not settings.together or not settings.warmup or settings.precompute:
            return False
        cores = self.quiet.record.cores
        pinned = {"client", "server"} <= cores.keys()
        return (on_trust and pinned) or self.progress.keep_apart(phases, own_cores=pinned)

    def _give_up_stalled_blocks(self, repeat: int) -> list[Trial]:
        """A block's calls are compared because they met the same host, so none runs again alone."""
        most_reruns = _MOST_RERUNS if self.plan.experiment.rerun else 0
        blocks: dict[int, list[Trial]] = {}
        for trial in self.manifest.trials:
            if trial.repeat == repeat and _can_run_again(trial):
                blocks.setdefault(trial.block, []).append(trial)
        spoiled: list[tuple[Trial, str]] = []
        for block in blocks.values():
            if max(_tries(trial, "stalled") for trial in block) >= most_reruns:
                continue
            found = [self.progress.disturbance(trial) for trial in block]
            if first := next(filter(None, found), None):
                reasons = [own or f"in a call that it is compared with, {first}" for own in found]
                spoiled += zip(block, reasons, strict=True)
        self._give_up(spoiled, "stalled")
        return [trial for trial, _ in spoiled]

    def _give_up(self, spoiled: Sequence[tuple[Trial, str]], state: AttemptState) -> None:
        """All at once, so that Ctrl-C leaves none as done."""
        if not spoiled:
            return
        for trial, why in spoiled:
            say(f"trial {trial.id} runs again: {why}")
            trial.error = why
            set_aside(trial, self.folder, state)
        self.save()
        if self.dashboard:
            self.dashboard.calls_ended([trial for trial, _ in spoiled])

    def _run_and_save(
        self, turn: Sequence[Sequence[Trial]], running: ExitStack, batch: Phases
    ) -> None:
        try:
            self._run(batch, turn, running)
        finally:
            self.save()
            for trial, _ in batch:
                if trial.state == "failed" or trial.cut_off:
                    play_out(files.trial_folder(self.folder, trial.id))
        if self.dashboard:
            self.dashboard.calls_ended([trial for trial, _ in batch])

    def _run(self, batch: Phases, turn: Sequence[Sequence[Trial]], running: ExitStack) -> None:
        calls = []
        for trial, phase_ms in batch:
            trial.state = "interrupted"  # until it is done or has failed
            trial.beside = [other.id for other, _ in batch if other is not trial]
            trial.phase_ms, trial.quiet = phase_ms, self.quiet.record
            arm, folder = self.arms[trial.arm], files.trial_folder(self.folder, trial.id)
            calls.append(_Call(trial, arm, folder, TrialProcesses(self.testbed, folder)))
        self._each(calls, partial(self._launch, turn, running))
        self._each(calls, self._await_ready)
        self._each(calls, self._show)
        watched = Watched()

        def call_all() -> None:
            nonlocal watched
            with self.quiet.watching() as watched:
                # One handshake after another, and only then the streams.
                self._each(calls, self._start)
                self._each(calls, self._play)
                self._each(calls, self._wait)

        load = None
        try:
            if any(map(_under_way, calls)):
                load = load_during(call_all, self.quiet.cores_here)
        except (Failure, OSError) as error:
            self._each(calls, partial(_raise, error))
            if isinstance(error, Disconnected):  # it explains why calls failed just before
                for call in (each for each in calls if each.trial.state == "failed"):
                    call.trial.error = str(error)
            if isinstance(error, Disconnected | DiskFull) or began_with_ctrl_c(error):
                raise
        for call in calls:
            if call.trial.cut_off and watched.reports:
                with suppress(OSError):  # the analysis says that the file is missing
                    _write_witness(watched, call)
        self._each(calls, partial(self._collect, watched))
        ours_ms = watched.cpu_ms + sum(call.cpu_ms for call in calls)
        self._each(calls, partial(self._finish, load, ours_ms))

    def _each(self, calls: Sequence[_Call], step: Callable[[_Call], None]) -> None:
        """A call that fails drops out, and those beside it go on."""
        for call in filter(_under_way, calls):
            try:
                try:
                    step(call)
                except (Failure, OSError):
                    self._processes.pop(contender(call.arm), None)
                    call.processes.stop()  # its error, if any, is the cause of ours
                    raise
            except (Failure, OSError) as error:
                self._fail(call, error)

    def _fail(self, call: _Call, error: Exception) -> None:
        if began_with_ctrl_c(error):
            raise KeyboardInterrupt from None
        trial = call.trial
        if code_of(error) == "no_answer" and self._link_explains_silence(call):
            trial.state, trial.cut_off, trial.call_id = "done", str(error), None
            say(f"trial {trial.id} was cut off by the link: {error}")
            return
        trial.state, trial.error = "failed", str(error)
        if self.testbed.real_path and code_of(error) == "no_answer":
            trial.error += " (is the agent's port open for UDP too?)"
        say(f"trial {trial.id} failed: {trial.error}")
        if isinstance(error, Disconnected):
            raise error
        if code_of(error) == "disk_full" or not shutil.disk_usage(self.folder).free:
            raise DiskFull("the disk is full")

    def _link_explains_silence(self, call: _Call) -> bool:
        # A real path that has never answered is more likely behind a firewall.
        if self.testbed.real_path and any(trial.call_id for trial in self.manifest.trials):
            return True
        return link_explains_silence(self.plan.links[call.arm.link_key], call.folder)

    def _launch(self, turn: Sequence[Sequence[Trial]], running: ExitStack, call: _Call) -> None:
        settings, key = settings_at(self.plan.experiment, call.arm.point), contender(call.arm)
        clients = calls_in_a_trial(settings)
        call.folder.mkdir()
        fresh = key not in self._processes
        call.trial.processes, call.processes = self._processes.setdefault(
            key, (call.trial.id, call.processes)
        )
        call.processes.folder = call.folder
        if fresh:
            every = (self.arms[trial.arm] for trials in turn for trial in trials)
            own = [arm for arm in every if contender(arm) == key]
            offers = dict.fromkeys(map(self._offer, own))
            links = [self.plan.links[arm.link_key] for arm in own]
            media = {self._offer(arm).media: self.plan.media[arm.media_key] for arm in own}
            server = server_request(settings, offers, links, max_calls=clients)
            client = client_order(settings, self.testbed, self.plan.arms[call.arm], media)
            running.enter_context(call.processes).launch(server, client)
        link, seed = self.plan.links[call.arm.link_key], call.trial.link_seed
        write_stretch(link, seed, settings.duration, call.folder)
        request = self.links.request(link, seed, settings.duration, settings.warmup, clients)
        call.processes.use_link(request.model_copy(update={"two_way": settings.two_way}))

    def _offer(self, arm: Arm) -> StoredOffer:
        return self._offers[arm.media_key][self.plan.arms[arm]]

    def _await_ready(self, call: _Call) -> None:
        settings = settings_at(self.plan.experiment, call.arm.point)
        terms = call_terms(settings, self.testbed, self._offer(call.arm).media)
        call.processes.await_ready(terms if settings.warmup else None)
        if call.trial.phase_ms is not None:
            call.processes.set_phase(call.trial.phase_ms)

    def _show(self, call: _Call) -> None:
        if self.dashboard:
            topology = topology_of(dict(settings_at(self.plan.experiment, call.arm.point)))
            media = self.plan.media[call.arm.media_key].format
            self.dashboard.call_begins(call.trial, topology, media, call.processes.server_calls)

    def _start(self, call: _Call) -> None:
        media, link = self._offer(call.arm).media, self.plan.links[call.arm.link_key]
        settings = settings_at(self.plan.experiment, call.arm.point)
        terms = call_terms(settings, self.testbed, media, link, call.trial.link_seed)
        call.limit_s = _SPARE_S + _SLOWEST_CALL * settings.duration
        if _has_many_calls(settings):
            count = calls_in_a_trial(settings)
            call.limit_s += count * _PATIENCES_OF_A_CALL * terms.patience_ms / 1000
            call.handle = call.processes.start_many(
                call.folder,
                terms,
                count,
                settings.duration,
                in_turn=self.testbed.has_one_link,
            )
            return
        call.handle = call.processes.start([call.folder], terms, held=bool(call.trial.beside))
        if call.trial.beside:
            call.handle.await_answer()

    def _play(self, call: _Call) -> None:
        if call.handle and call.trial.beside:
            call.handle.play()

    def _wait(self, call: _Call) -> None:
        assert call.handle
        call.handle.wait(call.limit_s)

    def _collect(self, watched: Watched, call: _Call) -> None:
        call.processes.collect()
        _write_witness(watched, call)
        call.cpu_ms = self._record(call).health.cpu_ms
        for name in (files.SERVER, files.FORWARDER):
            with suppress(OSError, ValueError):  # the analysis says what is wrong with the file
                server = _WithHealth.model_validate_json((call.folder / name).read_bytes())
                call.cpu_ms += self.quiet.one_host * server.health.cpu_ms

    def _record(self, call: _Call) -> ClientRecord | ClientsRecord:
        settings = settings_at(self.plan.experiment, call.arm.point)
        if _has_many_calls(settings):
            return read_clients_record(call.folder)
        return read_client_record(call.folder)

    def _finish(self, load: HostLoad | None, ours_ms: float, call: _Call) -> None:
        trial, record = call.trial, self._record(call)
        trial.load = load and load.model_copy(update={"own_ms": ours_ms - call.cpu_ms})
        done = trial.model_copy(update={"state": "done", "call_id": record.call_id})
        trial.warnings = call.processes.warnings + self._scoring.score(done, call.arm, call.folder)
        trial.state, trial.call_id = "done", record.call_id
        self.manifest.java_options |= call.processes.java_options


def _has_many_calls(settings: Settings) -> bool:
    return bool(settings.parties) or settings.setup_only


class _WithHealth(BaseModel):
    health: Health


def _write_witness(watched: Watched, call: _Call) -> None:
    (call.folder / files.WITNESS).write_text(watched.record.model_dump_json() + "\n")


def _can_run_again(trial: Trial) -> bool:
    """A call that its link cut off is the arm's worst result, which no second try may replace."""
    return trial.state == "done" and not trial.cut_off


def _tries(trial: Trial, state: AttemptState) -> int:
    return sum(attempt.state == state for attempt in trial.earlier_attempts)


def _count_nothing(_: str) -> None:
    """A trial that runs again has been counted already."""


def _under_way(call: _Call) -> bool:
    return call.trial.state == "interrupted"


def _raise(error: Exception, _: _Call) -> None:
    raise error
