"""Tells the page how the run goes.

The figures are worked out between calls, where that delays no packet. During a call, only the
server's threads work, and only while a browser looks.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from shlex import quote

from curvecall_analysis.format import files
from curvecall_analysis.format.manifest import Manifest, Trial
from curvecall_analysis.format.records import Stream
from curvecall_analysis.format.topology import Topology
from curvecall_analysis.progress import CallUnderWay, Difference, Progress

from .._common.errors import began_with_ctrl_c
from .._jvm.orders import MediaFormat
from .feed import Entries, Feed

MOST_STEPS = 40  # of an interval's history

_REPEATS_RECALLED = 5  # of a resumed run, as each takes a pass over all the trials
_MOST_NOTES = 8


class Dashboard:
    def __init__(self, feed: Feed, folder: Path, manifest: Manifest, progress: Progress) -> None:
        self._feed, self._folder, self._manifest, self._progress = feed, folder, manifest, progress
        self._differences: dict[tuple[str, str, str], Difference] = {}
        self._calls: dict[str, CallUnderWay] = {}  # by arm
        self._latest = manifest.trials[0]

    @contextmanager
    def showing_the_run(self) -> Iterator[None]:
        """Shows what a resumed run has done already, and at last how its calls ended."""
        self._feed.publish({("groups", ""): self._progress.groups(), **self._run("preparing")})
        done = [trial for trial in self._manifest.trials if trial.state == "done"]
        self.calls_ended(done)
        # Before the first repeat there are only notes.
        for repeat in sorted({0, *(trial.repeat for trial in done)})[-_REPEATS_RECALLED:]:
            self._compare([trial for trial in done if trial.repeat <= repeat])
        try:
            yield
        except BaseException as error:
            self._feed.publish(self._run("interrupted" if began_with_ctrl_c(error) else "stopped"))
            raise
        self._feed.publish(self._run("writing"))

    def tell(self, state: str) -> None:
        """What became of the report."""
        self._feed.publish(self._run(state))

    def call_begins(
        self, trial: Trial, topology: Topology, media: MediaFormat, server_calls: Path | None
    ) -> None:
        """It joins the calls that are under way. `server_calls` is as in CallUnderWay."""
        stream = Stream(clock_rate=media.clock_rate, ticks=media.ticks, replay=media.replay)
        folder = files.trial_folder(self._folder, trial.id)
        call = CallUnderWay(topology, stream, folder, server_calls)
        self._calls, self._latest = self._calls | {trial.arm: call}, trial
        if call.can_be_read:
            entries = {("traces", trial.arm): [], **self._run("calling")}
            self._feed.publish(entries, partial(_traces_so_far, self._calls))
        else:
            self._feed.publish(self._run("calling unseen"))

    def calls_ended(self, trials: Sequence[Trial]) -> None:
        self._calls = {}
        latest = {trial.arm: trial for trial in trials}
        entries = dict(self._run("preparing"))
        for arm, figures in self._progress.figures(latest.keys()).items():
            entries["figures", arm] = figures
            if latest[arm].state != "pending":  # one that will run again stays in view until then
                entries["traces", arm] = self._progress.traces(latest[arm])
        self._feed.publish(entries)

    def repeat_ended(self) -> None:
        self._compare([trial for trial in self._manifest.trials if trial.state != "pending"])

    def _compare(self, trials: list[Trial]) -> None:
        differences, notes = self._progress.differences(trials)
        before, self._differences = self._differences, {}
        for each in differences:
            key, [now] = (each["arm"], each["baseline"], each["metric"]), each["steps"]
            steps = [s for s in before[key]["steps"] if s[0] < now[0]] if key in before else []
            each["steps"] = [*(steps[::2] if len(steps) >= MOST_STEPS else steps), now]
            self._differences[key] = each
        if left_out := len(notes[_MOST_NOTES:]):
            notes[_MOST_NOTES:] = [f"The report has {left_out} more."]
        self._feed.publish({("differences", ""): differences, ("notes", ""): notes})

    def _run(self, state: str) -> Entries:
        manifest, report = self._manifest, self._folder / files.REPORT
        states = Counter(trial.state for trial in manifest.trials)
        run = {
            "state": state,
            "calling": list(self._calls),
            "latest": self._latest.arm,
            "repeat": self._latest.repeat,
            "done": states["done"],
            "failed": states["failed"],
            "planned": len(manifest.trials),
            "sequential": bool(manifest.stopping),
            "seconds": manifest.settings()["duration"],
            "folder": str(self._folder),
            # A container does not know where the host keeps the project's folder.
            "report": f"{report}, in the project's folder"
            if manifest.in_compose
            else report.absolute().as_uri(),
            "analyze": f"{manifest.command} analyze {quote(str(self._folder))}",
            "resume": manifest.resume_command(self._folder),
        }
        return {("run", ""): run}


def _traces_so_far(calls: Mapping[str, CallUnderWay]) -> Entries:
    return {("traces", arm): found for arm, call in calls.items() if (found := call.traces())}
