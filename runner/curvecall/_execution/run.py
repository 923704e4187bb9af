"""Runs an experiment, or the rest of one, repeat by repeat, into a results folder."""

import errno
import time
from collections.abc import Mapping
from contextlib import closing, nullcontext
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from curvecall_analysis.format.folder import open_folder, save_manifest
from curvecall_analysis.format.manifest import Manifest, Quiet
from curvecall_analysis.format.settings import seconds_in

from .._common.console import progress, say
from .._common.disk import how_to_make_room, refuse_if_read_only
from .._common.errors import BadInput, Failure, began_with_ctrl_c
from .._common.files import scratch_folder
from .._common.installation import COMMAND
from .._experiment.duration import time_in_words
from .._experiment.links import warn_about
from .._experiment.loading import Experiment, load_settings
from .._experiment.plan import Plan, make_plan
from .._experiment.stopping import add_repeat_or_stop
from .._experiment.sweep import settings_at
from .._experiment.turns import MOST_AT_ONCE
from .._media.prepare import announce_conversions
from .agents.channel import Disconnected
from .folder import claim_folder, keep_originals, refuse_if_taken, writing_to
from .manifests import manifest_of_run
from .quiet import QuietHost
from .replays import LinkRequests
from .resume import (
    experiment_of,
    is_finished,
    plan_of,
    refuse_if_changed,
    set_aside_unfinished,
    why_finished,
)
from .testbed import Testbed, TestbedOpener, open_testbed, testbed_for
from .trials import DiskFull, TrialRunner

# The manifest gives all the others.
SETTINGS_OF_RESUMING = ("allow_weak", "key_file", "time_limit", "watch", "watch_port")


class RunResult(NamedTuple):
    folder: Path
    failure: str | None  # a line on the trials that failed, if any did


def run_experiment(
    experiment: Experiment,
    opener: TestbedOpener = open_testbed,
) -> RunResult:
    refuse_if_taken(experiment.out)
    for budget in experiment.budget:
        from curvecall_analysis.analyze import parse_budget  # late, as it takes a second

        parse_budget(budget)
    with scratch_folder() as scratch:
        plan = make_plan(experiment, scratch)
        with testbed_for(experiment, plan.links, opener) as testbed:
            manifest = manifest_of_run(plan, testbed)
            folder = claim_folder(experiment.out)
            with writing_to(folder):
                return _run_pending(plan, testbed, manifest, folder, scratch)


def resume(
    folder: Path, flags: Mapping[str, object], opener: TestbedOpener = open_testbed
) -> RunResult:
    """Runs the trials that are not done. A new time limit counts the time already spent."""
    given = load_settings({name: flags.get(name) for name in SETTINGS_OF_RESUMING})
    time_limit = given.time_limit
    if (writer := open_folder(folder).manifest.written_by) != "run":
        raise BadInput(f"{folder} is from `{writer}`, and only a run can be resumed")
    refuse_if_read_only(folder, "copy it, and resume the copy")
    with writing_to(folder), scratch_folder() as scratch:
        manifest = open_folder(folder).manifest
        if is_finished(manifest, time_limit):
            say(why_finished(manifest))
            return RunResult(folder, None)
        if manifest.stopping:
            manifest.stopping.ended = None
            if time_limit:
                manifest.experiment["time_limit"] = time_limit
                manifest.stopping.limit_s = seconds_in(time_limit)
        if given.watch:  # --no-watch leaves it, as the earlier calls may have been watched
            manifest.experiment["watch"] = True
        if given.allow_weak:
            manifest.experiment["allow_weak"] = True
        watching = given.model_dump(include={"watch", "watch_port"}, exclude_unset=True)
        experiment = experiment_of(manifest, given.key_file).model_copy(update=watching)
        plan = plan_of(manifest, experiment, scratch)
        manifest.arms = list(plan.arms)
        with testbed_for(plan.experiment, plan.links, opener) as testbed:
            manifest.command, manifest.in_compose = COMMAND, testbed.in_compose
            refuse_if_changed(manifest, manifest_of_run(plan, testbed))
            set_aside_unfinished(manifest, folder)
            return _run_pending(plan, testbed, manifest, folder, scratch)


def _run_pending(
    plan: Plan, testbed: Testbed, manifest: Manifest, folder: Path, scratch: Path
) -> RunResult:
    started_s = time.monotonic() - (manifest.stopping.spent_s if manifest.stopping else 0)
    save_manifest(folder, manifest)
    if not plan.experiment.setup_only:
        keep_originals(plan.media, folder)
    from curvecall_analysis.progress import Progress  # late, as it takes a second

    from .._dashboard.dashboard import open_dashboard

    def save() -> None:
        if manifest.stopping:
            manifest.stopping.spent_s = round(time.monotonic() - started_s, 1)
        _save_if_room(folder, manifest)

    what_next = f"`{manifest.resume_command(folder)}` runs the rest"
    # A conference's parties share a process, which needs every core.
    awake = plan.experiment.awake and not plan.experiment.has_conference
    together = testbed.takes_calls_together and plan.experiment.is_one_way
    with closing(QuietHost(testbed, awake=awake)) as quiet:
        links = LinkRequests(testbed, scratch, plan.experiment.tampered_share)
        so_far = Progress(folder, manifest)
        runner = TrialRunner(plan, testbed, links, quiet, manifest, folder, so_far, save)
        _announce(plan, testbed, manifest, quiet.record, folder, together=together)
        try:
            page = open_dashboard(folder, manifest, so_far, plan.experiment.watch_port)
            with page if plan.experiment.watch else nullcontext() as runner.dashboard:
                _run_repeats(runner, MOST_AT_ONCE if together else 1)
        except (Failure, KeyboardInterrupt) as error:
            if began_with_ctrl_c(error):
                say(f"Interrupted. `{COMMAND} analyze` reads the finished trials; {what_next}.")
                raise KeyboardInterrupt from None
            if isinstance(error, DiskFull):
                raise Failure(f"the disk is full. {how_to_make_room()}, and {what_next}") from None
            if not isinstance(error, Disconnected):
                raise
    errors = [trial.error for trial in manifest.trials if trial.error]
    done = sum(trial.state == "done" for trial in manifest.trials)
    tally = f"{done} of {len(manifest.trials)} trials succeeded"
    return RunResult(folder, f"{tally}; the last failure: {errors[-1]}" if errors else None)


def _run_repeats(runner: TrialRunner, at_once: int) -> None:
    manifest = runner.manifest
    while True:
        pending = [trial for trial in manifest.trials if trial.state == "pending"]
        with progress(len(pending)) as begin:
            for _, trials in groupby(pending, lambda trial: trial.repeat):
                runner.run_repeat(list(trials), at_once, begin)
                if runner.dashboard:
                    runner.dashboard.repeat_ended()
                for line in runner.progress.standings():
                    say(line)
        if not manifest.stopping:
            return
        runner.save()  # which brings the time spent up to date
        add_repeat_or_stop(runner.plan, manifest, runner.progress.unsettled_arms())
        runner.save()
        if manifest.stopping.ended:
            return


def _save_if_room(folder: Path, manifest: Manifest) -> None:
    """On a full disk the last whole manifest stays, and resuming repeats the trial after it."""
    try:
        save_manifest(folder, manifest)
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
        if all(trial.state == "done" for trial in manifest.trials):
            raise Failure("the disk is full. Make room, and resume the run") from None


def _announce(
    plan: Plan, testbed: Testbed, manifest: Manifest, quiet: Quiet, folder: Path, *, together: bool
) -> None:
    experiment = plan.experiment
    repeats = f"{plan.repeats or 'as many as it takes,'} of {experiment.duration:g} s"
    say(f"Arms: {len(plan.arms)}. Repeats: {repeats}. Seed: {experiment.seed}. Results: {folder}")
    say(f"Shaper: {manifest.shaper}. {manifest.shaper_note}")
    say(time_in_words(plan, manifest, may_run_together=together))
    if experiment.setup_only and testbed.has_one_link:
        say("On this link, handshakes run one at a time, so a trial takes as long as they all do.")
    if quiet.obstacle:
        say(f"warning: {quiet.what_was_lost}")
    points = {arm.point for arm in plan.arms}
    factors = (
        max(s.client_slowdown, s.server_slowdown)
        for s in map(partial(settings_at, experiment), points)
    )
    if not experiment.warmup and max(factors) > 1:
        say("warning: with --no-warmup, the slowdown also multiplies the time to load the code")
    if experiment.time_limit and not manifest.stopping:
        say(f"warning: the time limit does nothing, as this run has {plan.repeats} repeats")
    recordings = {a.link: r for a in plan.arms if (r := manifest.links[a.link_key].recording)}
    for recording in dict.fromkeys(recordings.values()):
        say(f"Replaying {recording.in_words}")
    warn_about(plan.links)
    if not experiment.setup_only:
        announce_conversions({arm.media: plan.media[arm.media_key] for arm in plan.arms})
