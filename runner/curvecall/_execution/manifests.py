"""A new manifest: for a run, or for one end of calls by hand, which `analyze` later merges."""

from collections.abc import Iterable
from typing import Any, Literal

from curvecall_analysis.format.manifest import Arm, LinkRecord, Manifest, RecordingRecord, Trial
from curvecall_analysis.format.named_arm import named_arms
from curvecall_analysis.format.settings import SETTINGS, settings_of
from curvecall_netem import Link

from .._common.address import Endpoint
from .._common.errors import BadInput
from .._common.installation import COMMAND
from .._experiment.loading import REAL_PATH, Experiment
from .._experiment.own_code.libraries import library_paths
from .._experiment.plan import Plan
from .._experiment.protections import arm_on, choose_protections
from .._experiment.stopping import stopping_of
from .._jvm.catalogue import Protection
from .._jvm.plugins import plugin_with
from .._media.ffmpeg import ffmpeg_version
from .agents.host import this_host
from .agents.libraries import refuse_unlike_copies
from .browser.chromium import chromium_version
from .folder import now
from .testbed import Testbed


def manifest_of_run(plan: Plan, testbed: Testbed) -> Manifest:
    experiment, host, shaper = plan.experiment, this_host(), testbed.choice.shaper
    settings = _recorded(experiment, "run", "links")
    settings["repeats"] = plan.repeats or "auto"
    refuse_unlike_copies(testbed.server, plan.arms)
    files = {own.sha256: plugin_with(own.sha256).path for arm in plan.arms for own in arm.plugins}
    named = named_arms(plan.arms, files)
    for name in ("curve", "engine"):
        settings[name] = list(dict.fromkeys(getattr(arm, name) for arm in named if arm.curve))
    if experiment.arm:
        settings["suite"] = list(dict.fromkeys(arm.suite for arm in named))
        settings["arm"] = [str(arm) for arm in named]
    browser = {"chromium": chromium_version()} if plan.has_browsers else {}
    return Manifest(
        command=COMMAND,
        created=now(),
        experiment=settings,
        seed=experiment.seed,
        versions=host.versions | {"ffmpeg": ffmpeg_version()} | browser,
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
                shaper=shaper if link.shapes or experiment.tamper else "none",
                recording=_recording_record(link),
                down_jitters=bool(link.down.jitter_ms),
                up_jitters=bool(link.up.jitter_ms),
            )
            for name, link in plan.links.items()
        },
        arms=list(plan.arms),
        trials=plan.trials,
        stopping=stopping_of(plan),
        in_compose=testbed.in_compose,
        plugin_files=files,
    )


def _recording_record(link: Link) -> RecordingRecord | None:
    if not (recording := link.recording):
        return None
    return RecordingRecord(
        source=recording.name,
        sha256=recording.sha256,
        up_sha256=recording.up_sha256,
        format=recording.format,
        seconds=round(recording.down.period_ms / 1000, 6),
        step_ms=recording.step_ms,
        notes=recording.notes,
    )


def protections_by_hand(experiment: Experiment) -> dict[Protection, Arm]:
    if paths := library_paths(experiment):
        raise BadInput(
            f"serve and call take no library, such as {paths[0]}: across two hosts, use "
            "`agent --library` and `run --server`"
        )
    if len(experiment.engine) > 1:
        raise BadInput("one end of a call runs one engine")
    # The two ends' results must name an arm alike, however each user spelled its suite.
    return choose_protections(experiment, as_spelled=False)


def manifest_by_hand(
    end: Literal["serve", "call"], experiment: Experiment, arms: Iterable[Arm], server: Endpoint
) -> Manifest:
    host, real_path = this_host(), not server.host.is_loopback
    settings = _recorded(experiment, end)
    if not any(arm.chosen_curve for arm in arms):
        del settings["curve"], settings["engine"]
    if end == "serve":
        del settings["two_way"]  # it takes such calls, but each caller chooses
    unshaped = LinkRecord(down="", up="", in_order=True, shaper="none")
    return Manifest(
        written_by=end,
        command=COMMAND,
        created=now(),
        experiment=settings,
        seed=0,
        versions=host.versions,
        cpu=host.cpu,
        client_host=host if end == "call" else None,
        server_host=host if end == "serve" else None,
        real_path=real_path,
        shaper="none",
        shaper_note="A call by hand is not shaped.",
        media={},
        links={REAL_PATH if real_path else "ideal": unshaped},
        arms=[],
        trials=[],
    )


def record_start(manifest: Manifest, arm: Arm, media: str, trial_id: str, call_id: str) -> Trial:
    """Adds a call by hand."""
    arm = arm_on(arm, media, next(iter(manifest.links)))
    if arm not in manifest.arms:
        manifest.arms.append(arm)
    number = len(manifest.trials) + 1
    trial = Trial(
        id=trial_id,
        arm=arm.label,
        block=number,
        repeat=number,
        link_seed=0,
        state="running",
        call_id=call_id,
    )
    manifest.trials.append(trial)
    return trial


def _recorded(experiment: Experiment, command: str, *also: str) -> dict[str, Any]:
    names = {name for name in settings_of(command) if SETTINGS[name].recorded}
    return experiment.model_dump(mode="json", include={*names, *also})
