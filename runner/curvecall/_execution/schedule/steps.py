"""Takes some calls through their steps side by side, and records how each one ended."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from curvecall_analysis.format import files
from curvecall_analysis.format.manifest import HostLoad, Manifest

from ..._common.errors import Failure, began_with_ctrl_c, code_of
from ..._host.load import load_during
from ..._scoring import Scoring, play_out
from ..agents.channel import Disconnected
from ..endpoints.interface import Call, Collected
from ..quiet import QuietHost, Watched
from ..replays import write_stretch
from .cut_off import link_explains_silence
from .events import CallBroke, CallReady, Listener
from .pool import Pool


class DiskFull(Failure):
    pass


@dataclass(frozen=True)
class Steps:
    manifest: Manifest
    quiet: QuietHost
    scoring: Scoring
    emit: Listener

    def take(self, calls: Sequence[Call], pool: Pool) -> None:
        """Raises Disconnected or DiskFull if no later trial could run either."""
        for call in calls:
            call.trial.state, call.trial.quiet = "running", self.quiet.record
        try:
            self._take(calls, pool)
        finally:
            for call in _running(calls):
                call.trial.state = "interrupted"

    def _take(self, calls: Sequence[Call], pool: Pool) -> None:
        ends, watched, load = pool.endpoints_for, Watched(), None
        collected: dict[str, Collected] = {}

        def each(step: Callable[[Call], None]) -> None:
            """A call that fails drops out, and those beside it go on."""
            for call in _running(calls):
                with self._dropping_out(call, pool):
                    step(call)

        def prepare(call: Call) -> None:
            call.folder.mkdir()
            plan = call.plan
            write_stretch(plan.link, call.trial.link_seed, plan.settings.duration, call.folder)
            ends(call).prepare(call)

        def call_all() -> None:
            nonlocal watched
            with self.quiet.watching() as watched:
                # One handshake after another, and only then the streams.
                each(lambda call: ends(call).dial())
                each(lambda call: ends(call).play())
                each(lambda call: ends(call).wait())

        def collect(call: Call) -> None:
            collected[call.trial.id] = ends(call).collect()
            _write_witness(watched, call)

        each(prepare)
        each(lambda call: ends(call).await_ready())
        each(lambda call: self.emit(CallReady(call, ends(call).server_calls)))
        with self._failing_together(calls, pool):
            if any(_running(calls)):
                load = load_during(call_all, self.quiet.cores_here)
        each(collect)
        ours_ms = watched.cpu_ms + sum(map(self._cpu_ms, collected.values()))
        each(lambda call: self._finish(call, collected[call.trial.id], load, ours_ms))
        for call in calls:
            if call.trial.cut_off or call.trial.state == "failed":
                _keep_what_came(call, watched)

    @contextmanager
    def _dropping_out(self, call: Call, pool: Pool) -> Iterator[None]:
        try:
            yield
        except (Failure, OSError) as error:
            self._fail(call, pool, error)

    @contextmanager
    def _failing_together(self, calls: Sequence[Call], pool: Pool) -> Iterator[None]:
        """For the work around the calls, which they all depend on."""
        try:
            yield
        except (Failure, OSError) as error:
            for call in _running(calls):
                self._fail(call, pool, error)
            if isinstance(error, Disconnected):  # it explains why calls failed just before
                for call in (each for each in calls if each.trial.state == "failed"):
                    call.trial.error = str(error)
            if isinstance(error, Disconnected | DiskFull) or began_with_ctrl_c(error):
                raise

    def _fail(self, call: Call, pool: Pool, error: Exception) -> None:
        try:
            pool.discard(call)
        except (Failure, OSError) as cause:
            error = cause
        if began_with_ctrl_c(error):
            raise KeyboardInterrupt from None
        trial, is_silence = call.trial, code_of(error) == "no_answer"
        if is_silence and self._link_explains_silence(call):
            trial.state, trial.cut_off, trial.call_id = "done", str(error), None
            self.emit(CallBroke(trial))
            return
        trial.state, trial.error = "failed", str(error)
        if is_silence and self.manifest.real_path:
            trial.error += " (is the agent's port open for UDP too?)"
        self.emit(CallBroke(trial))
        if isinstance(error, Disconnected):
            raise error
        if code_of(error) == "disk_full" or not shutil.disk_usage(call.folder.parent).free:
            raise DiskFull("the disk is full")

    def _link_explains_silence(self, call: Call) -> bool:
        # A real path that has never answered is more likely behind a firewall.
        if self.manifest.real_path and any(trial.call_id for trial in self.manifest.trials):
            return True
        return link_explains_silence(call.plan.link, call.folder)

    def _cpu_ms(self, collected: Collected) -> float:
        """Of a call's ends, as far as they are on the client's host."""
        return collected.client_cpu_ms + self.quiet.one_host * collected.server_cpu_ms

    def _finish(self, call: Call, own: Collected, load: HostLoad | None, ours_ms: float) -> None:
        trial = call.trial
        trial.load = load and load.model_copy(update={"own_ms": ours_ms - self._cpu_ms(own)})
        done = trial.model_copy(update={"state": "done", "call_id": own.call_id})
        trial.warnings = [*own.warnings, *self.scoring.score(done, call.plan.arm, call.folder)]
        trial.state, trial.call_id = "done", own.call_id
        self.manifest.java_options |= own.java_options


def _running(calls: Sequence[Call]) -> Iterator[Call]:
    return (call for call in calls if call.trial.state == "running")


def _write_witness(watched: Watched, call: Call) -> None:
    (call.folder / files.WITNESS).write_text(watched.record.model_dump_json() + "\n")


def _keep_what_came(call: Call, watched: Watched) -> None:
    play_out(call.folder)
    if watched.reports:
        with suppress(OSError):  # the analysis says that the file is missing
            _write_witness(watched, call)
