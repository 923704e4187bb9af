"""Those who follow a run: the stopping rule, the manifest's file, the terminal and the page."""

import errno
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from curvecall_analysis.format.folder import save_manifest
from curvecall_analysis.format.manifest import Manifest

from ..._common import console
from ..._common.errors import Failure
from ..._experiment.plan import Plan
from ..._experiment.stopping import add_repeat_or_stop
from .events import (
    AllCalled,
    CallBroke,
    CallReady,
    CallsBegin,
    CallsEnded,
    Event,
    Listener,
    RepeatEnded,
    StatesChanged,
    TrialsPlanned,
    TrialsRunAgain,
)
from .time_left import TimeLeft

if TYPE_CHECKING:
    from curvecall_analysis.progress import Progress

    from ..._dashboard.dashboard import Dashboard


def stopping_rule(plan: Plan, manifest: Manifest, progress: "Progress") -> Listener:
    """Keeps the time of `--repeats auto`, and adds a repeat while there is no answer."""
    stopping = manifest.stopping
    started_s = time.monotonic() - (stopping.spent_s if stopping else 0)

    def listen(event: Event) -> None:
        if stopping:
            stopping.spent_s = round(time.monotonic() - started_s, 1)
            if isinstance(event, AllCalled):
                add_repeat_or_stop(plan, manifest, progress.unsettled_arms())

    return listen


def manifest_file(folder: Path, manifest: Manifest) -> Listener:
    """On a full disk the last whole manifest stays, and resuming repeats the trial after it."""

    def listen(event: Event) -> None:
        if not isinstance(event, StatesChanged | AllCalled):
            return
        try:
            save_manifest(folder, manifest)
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
            if all(trial.state == "done" for trial in manifest.trials):
                raise Failure("the disk is full. Make room, and resume the run") from None

    return listen


class _Terminal:
    _begin: Callable[[str], None]

    def __init__(self, manifest: Manifest, progress: "Progress", bar: ExitStack) -> None:
        self._progress, self._bar = progress, bar
        self._time_left = TimeLeft(manifest)
        self._counted: set[str] = set()  # so that a trial which runs again counts once

    def __call__(self, event: Event) -> None:
        match event:
            case TrialsPlanned(count):
                self._bar.close()
                self._begin = self._bar.enter_context(console.progress(count))
            case CallsBegin(trials):
                left = self._time_left.in_words()
                for trial in (each for each in trials if each.id not in self._counted):
                    self._counted.add(trial.id)
                    self._begin(f"{trial.arm}, repeat {trial.repeat}" + f"; {left}" * bool(left))
            case CallBroke(trial) if trial.state == "failed":
                console.say(f"trial {trial.id} failed: {trial.error}")
            case CallBroke(trial):
                console.say(f"trial {trial.id} was cut off by the link: {trial.cut_off}")
            case TrialsRunAgain([trial]):
                console.say(f"trial {trial.id} runs again: {trial.earlier_attempts[-1].error}")
            case TrialsRunAgain(trials):
                # The others' reason is that of the call which they are compared with.
                reason = min((trial.earlier_attempts[-1].error or "" for trial in trials), key=len)
                console.say(f"{len(trials)} trials run again: {reason}")
            case RepeatEnded():
                self._time_left.expect(self._progress.trials_to_settle())
                for line in self._progress.standings():
                    console.say(line)


@contextmanager
def terminal(manifest: Manifest, progress: "Progress") -> Iterator[Listener]:
    with ExitStack() as bar:
        yield _Terminal(manifest, progress, bar)


def live_page(page: "Dashboard") -> Listener:
    def listen(event: Event) -> None:
        match event:
            case CallReady(call, server_calls):
                plan = call.plan
                page.call_begins(call.trial, plan.topology, plan.medium.format, server_calls)
            case CallsEnded(trials) | TrialsRunAgain(trials):
                page.calls_ended(trials)
            case RepeatEnded():
                page.repeat_ended()

    return listen
