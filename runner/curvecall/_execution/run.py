"""Carries out a plan on a testbed, trial by trial, into a results folder."""

import errno
import os
import shlex
import shutil
from pathlib import Path

from curvecall_analysis.format.folder import open_folder
from curvecall_analysis.format.manifest import Arm, LinkRecord, Manifest, Trial

from .._common.console import progress, say
from .._common.errors import BadInput, Failure
from .._common.installation import COMMAND
from .._experiment.links import warn_about
from .._experiment.plan import Plan
from .._media import announce_conversions
from .._media.ffmpeg import ffmpeg_version
from .agents.channel import Disconnected
from .agents.orders import LinkOrder, ServerOrder
from .driver import SERVER_PATIENCE_MS, run_trial
from .folder import claim_folder, now, save_manifest, writing_to
from .host import this_host
from .resume import experiment_of, plan_of, refuse_if_changed, set_aside_unfinished
from .testbed import Testbed, TestbedOpener, open_testbed


def carry_out(plan: Plan, testbed: Testbed) -> tuple[Path, str | None]:
    """Returns the results folder, and a line on the trials that failed, if any did."""
    manifest = _manifest(plan, testbed)
    folder = claim_folder(plan.experiment.out)
    with writing_to(folder):
        return folder, _run_pending(plan, testbed, manifest, folder)


def resume(
    folder: Path, key_file: str | None, scratch: Path, opener: TestbedOpener = open_testbed
) -> str | None:
    """Runs the trials that are not done. Returns a line on those that failed, if any did."""
    if (writer := open_folder(folder).manifest.written_by) != "run":
        raise BadInput(f"{folder} is from `{writer}`, and only a run can be resumed")
    with writing_to(folder):
        manifest = open_folder(folder).manifest
        if all(trial.state == "done" for trial in manifest.trials):
            say("Every trial is done already.")
            return None
        experiment = experiment_of(manifest, key_file)
        plan = plan_of(manifest, experiment, scratch)
        with opener(experiment, plan.any_shaped, scratch) as testbed:
            refuse_if_changed(manifest, _manifest(plan, testbed))
            set_aside_unfinished(manifest, folder)
            return _run_pending(plan, testbed, manifest, folder)


def _run_pending(plan: Plan, testbed: Testbed, manifest: Manifest, folder: Path) -> str | None:
    save_manifest(folder, manifest)
    media_ids = {name: testbed.server.store(media.file) for name, media in plan.media.items()}
    _announce(plan, manifest, folder)
    arms = {arm.label: arm for arm in plan.arms}
    pending = [trial for trial in manifest.trials if trial.state == "pending"]
    what_next = f"`{testbed.resume_command.format(shlex.quote(str(folder)))}` runs the rest"
    with progress(len(pending)) as begin:
        for trial in pending:
            begin(f"{trial.arm}, repeat {trial.repeat}")
            arm = arms[trial.arm]
            orders = _orders(plan, arm, trial, media_ids[arm.media], manifest.shaper == "netem")
            trial.state = "interrupted"  # unless we hear otherwise
            try:
                outcome = run_trial(
                    testbed,
                    *orders,
                    folder / "trials" / trial.id,
                    pcap=plan.experiment.pcap,
                    keylog=plan.experiment.keylog,
                )
                trial.call_id, trial.load = outcome.call_id, outcome.load
                trial.state, trial.warnings = "done", outcome.warnings
                manifest.java_options |= outcome.java_options
            except (Failure, OSError, KeyboardInterrupt) as error:
                if _began_with_ctrl_c(error):
                    say(f"Interrupted. `{COMMAND} analyze` reads the finished trials; {what_next}.")
                    raise KeyboardInterrupt from None
                trial.state, trial.error = "failed", str(error)
                if testbed.real_path and "no answer to the hello" in trial.error:
                    trial.error += " (is the agent's port open for UDP too?)"
                say(f"trial {trial.id} failed: {trial.error}")
                if isinstance(error, Disconnected):
                    break
                if os.strerror(errno.ENOSPC) in trial.error or not shutil.disk_usage(folder).free:
                    raise Failure(f"the disk is full. Make room, and {what_next}") from None
            finally:
                _save_if_room(folder, manifest)
    errors = [trial.error for trial in manifest.trials if trial.error]
    done = sum(trial.state == "done" for trial in manifest.trials)
    tally = f"{done} of {len(manifest.trials)} trials succeeded"
    return f"{tally}; the last failure: {errors[-1]}" if errors else None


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


def _orders(
    plan: Plan, arm: Arm, trial: Trial, media_id: str, netem: bool
) -> tuple[ServerOrder, LinkOrder]:
    link, media = plan.links[arm.link], plan.media[arm.media]
    server = ServerOrder(
        protection=plan.arms[arm],
        media_id=media_id,
        media_name=media.record.kind,
        format=media.format,
        precompute=plan.experiment.precompute,
        warmup=plan.experiment.warmup,
        mtu=plan.experiment.mtu,
        patience_ms=round(SERVER_PATIENCE_MS + 2 * link.longest_round_trip_ms),
    )
    return server, LinkOrder(link=link, netem=netem, warmup=server.warmup, seed=trial.link_seed)


def _manifest(plan: Plan, testbed: Testbed) -> Manifest:
    experiment, host, shaper = plan.experiment, this_host(), testbed.choice.shaper
    resolved = experiment.model_dump(mode="json", exclude={"out", "key_file"})
    for name in ("curve", "engine"):
        used = [getattr(arm, name) for arm in plan.arms if arm.chosen_curve]
        resolved[name] = list(dict.fromkeys(used))
    return Manifest(
        command=COMMAND,
        created=now(),
        experiment=resolved,
        seed=experiment.seed,
        versions=host.versions | {"ffmpeg": ffmpeg_version()},
        cpu=host.cpu,
        client_host=host,
        server_host=testbed.server.host(),
        real_path=testbed.real_path,
        shaper=shaper,
        shaper_note=testbed.choice.reason,
        media={name: media.record for name, media in plan.media.items()},
        links={
            name: LinkRecord(
                down=str(link.down),
                up=str(link.up),
                in_order=link.in_order,
                rate_bps=link.down.rate_bps,
                shaper=shaper if link.shapes else "none",
            )
            for name, link in plan.links.items()
        },
        arms=list(plan.arms),
        trials=plan.trials,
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
