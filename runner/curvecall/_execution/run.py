"""Runs an experiment, or the rest of one, trial by trial, into a results folder."""

import errno
import shlex
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from curvecall_analysis.format import files
from curvecall_analysis.format.folder import open_folder, save_manifest
from curvecall_analysis.format.manifest import Arm, Manifest, Trial

from .._common.console import progress, say
from .._common.errors import BadInput, Failure, code_of
from .._common.files import scratch_folder
from .._common.installation import COMMAND
from .._experiment.links import warn_about
from .._experiment.loading import Experiment
from .._experiment.plan import Plan, make_plan
from .._media.prepare import announce_conversions
from .agents.channel import Disconnected
from .agents.interface import LinkRequest, StoredOffer
from .driver import TrialProcesses, make_playable_or_warn, read_client_record
from .folder import claim_folder, refuse_if_taken, writing_to
from .host import load_during
from .manifests import manifest_of_run
from .requests import client_order, server_request, store_offers
from .resume import experiment_of, plan_of, refuse_if_changed, set_aside_unfinished
from .testbed import Testbed, TestbedOpener, open_testbed

# A saturated arm may take many times its duration, and is still worth measuring.
_SLOWEST_CALL = 50
_SPARE_S = 120


class RunResult(NamedTuple):
    folder: Path
    failure: str | None  # a line on the trials that failed, if any did


def run_experiment(
    experiment: Experiment,
    opener: TestbedOpener = open_testbed,
    only: Callable[[Arm], bool] = lambda _: True,
) -> RunResult:
    refuse_if_taken(experiment.out)
    with scratch_folder() as scratch:
        plan = make_plan(experiment, scratch)
        plan = replace(plan, arms={arm: each for arm, each in plan.arms.items() if only(arm)})
        with opener(experiment, plan.any_shaped) as testbed:
            manifest = manifest_of_run(plan, testbed)
            folder = claim_folder(experiment.out)
            with writing_to(folder):
                return _run_pending(plan, testbed, manifest, folder)


def resume(folder: Path, key_file: str | None, opener: TestbedOpener = open_testbed) -> RunResult:
    """Runs the trials that are not done."""
    if (writer := open_folder(folder).manifest.written_by) != "run":
        raise BadInput(f"{folder} is from `{writer}`, and only a run can be resumed")
    with writing_to(folder), scratch_folder() as scratch:
        manifest = open_folder(folder).manifest
        if all(trial.state == "done" for trial in manifest.trials):
            say("Every trial is done already.")
            return RunResult(folder, None)
        plan = plan_of(manifest, experiment_of(manifest, key_file), scratch)
        with opener(plan.experiment, plan.any_shaped) as testbed:
            refuse_if_changed(manifest, manifest_of_run(plan, testbed))
            set_aside_unfinished(manifest, folder)
            return _run_pending(plan, testbed, manifest, folder)


def _run_pending(plan: Plan, testbed: Testbed, manifest: Manifest, folder: Path) -> RunResult:
    save_manifest(folder, manifest)
    offers = {name: store_offers(testbed, m.record.kind, m) for name, m in plan.media.items()}
    _announce(plan, manifest, folder)
    arms = {arm.label: arm for arm in plan.arms}
    pending = [trial for trial in manifest.trials if trial.state == "pending"]
    what_next = f"`{testbed.resume_command.format(shlex.quote(str(folder)))}` runs the rest"
    with progress(len(pending)) as begin:
        for trial in pending:
            begin(f"{trial.arm}, repeat {trial.repeat}")
            arm = arms[trial.arm]
            offer = offers[arm.media][plan.arms[arm]]
            trial.state = "interrupted"  # until it is done or has failed
            try:
                manifest.java_options |= _run_trial(plan, testbed, trial, arm, offer, folder)
            except (Failure, OSError, KeyboardInterrupt) as error:
                if _began_with_ctrl_c(error):
                    say(f"Interrupted. `{COMMAND} analyze` reads the finished trials; {what_next}.")
                    raise KeyboardInterrupt from None
                trial.state, trial.error = "failed", str(error)
                if testbed.real_path and code_of(error) == "no_answer":
                    trial.error += " (is the agent's port open for UDP too?)"
                say(f"trial {trial.id} failed: {trial.error}")
                if isinstance(error, Disconnected):
                    break
                if code_of(error) == "disk_full" or not shutil.disk_usage(folder).free:
                    raise Failure(f"the disk is full. Make room, and {what_next}") from None
            finally:
                _save_if_room(folder, manifest)
    errors = [trial.error for trial in manifest.trials if trial.error]
    done = sum(trial.state == "done" for trial in manifest.trials)
    tally = f"{done} of {len(manifest.trials)} trials succeeded"
    return RunResult(folder, f"{tally}; the last failure: {errors[-1]}" if errors else None)


def _run_trial(
    plan: Plan, testbed: Testbed, trial: Trial, arm: Arm, offer: StoredOffer, results: Path
) -> dict[str, list[str]]:
    """Fresh processes make one call. Fills in the trial, and returns the JVMs' options."""
    experiment, link = plan.experiment, plan.links[arm.link]
    netem = testbed.choice.shaper == "netem"
    folder = files.trial_folder(results, trial.id)
    folder.mkdir()
    with TrialProcesses(testbed, folder) as processes:
        processes.prepare(
            server_request(experiment, [offer], link),
            LinkRequest(link=link, netem=netem, warmup=experiment.warmup, seed=trial.link_seed),
            client_order(experiment, testbed, offer.protection, offer.media, link),
        )
        timeout_s = _SPARE_S + _SLOWEST_CALL * experiment.duration
        load = load_during(lambda: processes.start([folder]).wait(timeout_s))
    record = read_client_record(folder)
    trial.warnings = processes.warnings + make_playable_or_warn(folder, record)
    trial.state, trial.call_id, trial.load = "done", record.call_id, load
    return processes.java_options


def _save_if_room(folder: Path, manifest: Manifest) -> None:
    """On a full disk the last whole manifest stays, and resuming repeats the trial after it."""
    try:
        save_manifest(folder, manifest)
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
        if all(trial.state == "done" for trial in manifest.trials):
            raise Failure("the disk is full. Make room, and resume the run") from None


def _began_with_ctrl_c(error: BaseException | None) -> bool:
    """Stopping a half-started process can fail in turn, and must not hide the interrupt."""
    return error is not None and (
        isinstance(error, KeyboardInterrupt) or _began_with_ctrl_c(error.__context__)
    )


def _announce(plan: Plan, manifest: Manifest, folder: Path) -> None:
    experiment = plan.experiment
    say(
        f"Arms: {len(plan.arms)}. Repeats: {experiment.repeats} of {experiment.duration:g} s. "
        f"Seed: {experiment.seed}. Results: {folder}"
    )
    say(f"Shaper: {manifest.shaper}. {manifest.shaper_note}")
    warn_about(plan.links)
    announce_conversions(plan.media)
