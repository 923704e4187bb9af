"""Runs an experiment, or the rest of one, repeat by repeat, into a results folder."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from pathlib import Path
from shlex import quote
from tempfile import mkdtemp
from typing import NamedTuple

from curvecall_analysis.format.folder import open_folder, save_manifest
from curvecall_analysis.format.listening import scores_wanted
from curvecall_analysis.format.manifest import Manifest, Quiet
from curvecall_analysis.format.settings import seconds_in
from curvecall_analysis.format.topology import ONE_WAY

from .._common.console import say
from .._common.disk import how_to_make_room, refuse_if_read_only
from .._common.errors import BadInput, Failure, began_with_ctrl_c
from .._common.files import scratch_folder
from .._common.installation import COMMAND
from .._dashboard.live_page import LivePage
from .._experiment.arm_plan import ArmPlan, arm_plans
from .._experiment.duration import time_in_words
from .._experiment.links import warn_about
from .._experiment.loading import Experiment, load_settings
from .._experiment.own_code.permission import refuse_recorded_code
from .._experiment.plan import Plan, make_plan
from .._experiment.protections import in_plain_java
from .._jvm.catalogue import NATIVE
from .._media.prepare import announce_conversions
from .._media.prepared import Prepared
from .._scoring import Scoring, obstacle_to
from .agents.channel import Disconnected
from .browser.chromium import obstacle_to_browser
from .browser.webassembly import obstacle_to_webassembly
from .endpoints.browser import BrowserLauncher
from .endpoints.commands import CommandLauncher
from .endpoints.interface import Endpoints
from .endpoints.jvm import JvmLauncher
from .folder import claim_folder, keep_originals, refuse_if_taken, writing_to
from .manifests import manifest_of_run
from .programs.side import obstacle_to_programs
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
from .schedule import listeners
from .schedule.blocks import Schedule
from .schedule.events import Event
from .schedule.steps import DiskFull, Steps
from .testbed import Testbed, TestbedOpener, open_testbed, testbed_for

# The manifest gives all the others.
SETTINGS_OF_RESUMING = ("allow_weak", "key_file", "time_limit", "watch", "watch_port")


class RunResult(NamedTuple):
    folder: Path
    failure: str | None  # a line on the trials that failed, if any did


def run_experiment(
    experiment: Experiment,
    opener: TestbedOpener = open_testbed,
    page: LivePage | None = None,
) -> RunResult:
    """Only with a page does `--watch` show anything."""
    refuse_if_taken(experiment.out)
    for budget in experiment.budget:
        from curvecall_analysis.analyze import parse_budget  # late, as it takes a second

        parse_budget(budget)
    with scratch_folder() as scratch:
        plan = make_plan(experiment, scratch)
        with _testbed_of(plan, opener) as testbed:
            manifest = manifest_of_run(plan, testbed)
            if _server_lacks_the_default_engine(experiment, manifest):
                plain = experiment.model_copy(update={"engine": in_plain_java(experiment)})
                plan = make_plan(plain, Path(mkdtemp(dir=scratch)))
                manifest = manifest_of_run(plan, testbed)
            if experiment.budget:
                from curvecall_analysis.analyze import refuse_unknown_arms

                refuse_unknown_arms(experiment.budget, manifest)
            folder = claim_folder(experiment.out)
            with writing_to(folder):
                return _run_pending(plan, testbed, manifest, folder, scratch, page)


def _testbed_of(plan: Plan, opener: TestbedOpener) -> AbstractContextManager[Testbed]:
    carried = "commands" if plan.has_commands else "browsers" if plan.has_browsers else None
    if obstacle := _obstacle_to_ends(plan):
        raise BadInput(f"the calls of {carried} cannot run: {obstacle}")
    return testbed_for(plan.experiment, plan.links, opener, plan.most_parties, carried)


def _obstacle_to_ends(plan: Plan) -> str | None:
    if plan.has_commands:
        return obstacle_to_programs()
    if not plan.has_browsers:
        return None
    needs_compiler = any(arm.engine == "wasm" for arm in plan.arms)
    return obstacle_to_browser() or (obstacle_to_webassembly() if needs_compiler else None)


def _server_lacks_the_default_engine(experiment: Experiment, manifest: Manifest) -> bool:
    """The plan comes before the server is known, so it chose for this host alone."""
    is_default = not experiment.engine and any(arm.engine == NATIVE for arm in manifest.arms)
    return is_default and manifest.server_host is not None and not manifest.server_host.native_path


def resume(
    folder: Path,
    flags: Mapping[str, object],
    opener: TestbedOpener = open_testbed,
    page: LivePage | None = None,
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
        if not flags.get("allow_code"):
            refuse_recorded_code(manifest, f"resuming {folder}")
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
        if manifest.watch_port:
            watching.setdefault("watch_port", manifest.watch_port)
        experiment = experiment_of(manifest, given.key_file).model_copy(update=watching)
        plan = plan_of(manifest, experiment, scratch)
        manifest.arms = list(plan.arms)
        with _testbed_of(plan, opener) as testbed:
            manifest.command, manifest.in_compose = COMMAND, testbed.in_compose
            refuse_if_changed(manifest, manifest_of_run(plan, testbed))
            set_aside_unfinished(manifest, folder)
            return _run_pending(plan, testbed, manifest, folder, scratch, page)


def _run_pending(
    plan: Plan,
    testbed: Testbed,
    manifest: Manifest,
    folder: Path,
    scratch: Path,
    page: LivePage | None,
) -> RunResult:
    save_manifest(folder, manifest)
    what_next = f"`{manifest.resume_command(folder)}` runs the rest"
    try:
        _follow_schedule(plan, testbed, manifest, folder, scratch, page)
    except (Failure, KeyboardInterrupt) as error:
        if began_with_ctrl_c(error):
            analyze = f"{COMMAND} analyze {quote(str(folder))}"
            say(f"Interrupted. `{analyze}` reads the finished trials; {what_next}.")
            raise KeyboardInterrupt from None
        if isinstance(error, DiskFull):
            raise Failure(f"the disk is full. {how_to_make_room()}, and {what_next}") from None
        if not isinstance(error, Disconnected):
            raise
    errors = [trial.error for trial in manifest.trials if trial.error]
    done = sum(trial.state == "done" for trial in manifest.trials)
    tally = f"{done} of {len(manifest.trials)} trials succeeded"
    return RunResult(folder, f"{tally}; the last failure: {errors[-1]}" if errors else None)


def _follow_schedule(
    plan: Plan,
    testbed: Testbed,
    manifest: Manifest,
    folder: Path,
    scratch: Path,
    page: LivePage | None,
) -> None:
    from curvecall_analysis.progress import Progress  # late, as it takes a second

    experiment, plans = plan.experiment, arm_plans(plan)
    so_far = Progress(folder, manifest)
    following = [
        listeners.stopping_rule(plan, manifest, so_far),
        listeners.manifest_file(folder, manifest),
    ]

    def emit(event: Event) -> None:
        for listener in following:
            listener(event)

    heard = [each for each in plans.values() if each.topology.streams]
    keep_originals({each.arm.media_key: each.medium for each in heard}, folder)
    # An offset steers only the server's one stream.
    is_steered = all(each.topology == ONE_WAY for each in plans.values())
    together = testbed.takes_calls_together and is_steered and plan.is_all_in_java
    # A conference's parties share a process, which needs every core. So do other programs.
    awake = experiment.awake and plan.most_parties == 1 and plan.is_all_in_java
    with ExitStack() as running:
        quiet = running.enter_context(closing(QuietHost(testbed, awake=awake)))
        links = LinkRequests(testbed, scratch, experiment.tampered_share)
        ours, theirs = JvmLauncher(testbed, links, plans.values()), CommandLauncher(links, scratch)
        browsers = BrowserLauncher(links, scratch)

        def launch(arms: Sequence[ArmPlan]) -> Endpoints:
            arm = arms[0].arm
            return (theirs if arm.commands else browsers if arm.in_browser else ours)(arms)

        _announce(plan, testbed, manifest, folder, together=together)
        _warn(plan, plans.values(), manifest, quiet.record)
        announce_conversions(_media_to_announce(heard))
        if experiment.watch and page:
            shown = page.showing_the_calls(folder, manifest, so_far, experiment.watch_port)
            following.append(listeners.live_page(running.enter_context(shown)))
            save_manifest(folder, manifest)  # with the page's port
        following.append(running.enter_context(listeners.terminal(manifest, so_far)))
        steps = Steps(manifest, quiet, Scoring(plan.media, so_far), emit)
        Schedule(folder, manifest, plans, launch, steps, so_far, emit, together).run()


def _media_to_announce(arms: list[ArmPlan]) -> dict[str, Prepared]:
    """Each medium once, and again at each point of a sweep that has a warning of its own."""
    media = {each.arm.media: each.medium for each in arms}
    unlike = (each for each in arms if each.medium.warnings != media[each.arm.media].warnings)
    return media | {each.arm.media_key: each.medium for each in unlike}


def _announce(
    plan: Plan, testbed: Testbed, manifest: Manifest, folder: Path, *, together: bool
) -> None:
    experiment = plan.experiment
    repeats = f"{plan.repeats or 'as many as it takes,'} of {experiment.duration:g} s"
    say(f"Arms: {len(plan.arms)}. Repeats: {repeats}. Seed: {experiment.seed}. Results: {folder}")
    say(f"Shaper: {manifest.shaper}. {manifest.shaper_note}")
    say(time_in_words(plan, manifest, may_run_together=together))
    if experiment.setup_only and (testbed.has_one_link or plan.has_browsers):
        say("Here handshakes run one at a time, so a trial takes as long as they all do.")


def _warn(plan: Plan, arms: Iterable[ArmPlan], manifest: Manifest, quiet: Quiet) -> None:
    experiment = plan.experiment
    if quiet.obstacle:
        say(f"warning: {quiet.what_was_lost}")
    factors = (max(each.settings.client_slowdown, each.settings.server_slowdown) for each in arms)
    if not experiment.warmup and max(factors) > 1:
        say("warning: with --no-warmup, the slowdown also multiplies the time to load the code")
    for score in scores_wanted(experiment.score, experiment.budget):
        if obstacle := obstacle_to(score):
            say(f"warning: {score} will be blank, as {obstacle}")
    if experiment.time_limit and not manifest.stopping:
        say(f"warning: the time limit does nothing, as this run has {plan.repeats} repeats")
    recordings = {a.link: r for a in plan.arms if (r := manifest.links[a.link_key].recording)}
    for recording in dict.fromkeys(recordings.values()):
        say(f"Replaying {recording.in_words}")
    warn_about(plan.links)
