"""Takes up an unfinished results folder: the same plan, on the same host and software."""

import json
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from curvecall_analysis.format import files
from curvecall_analysis.format.folder import open_folder
from curvecall_analysis.format.manifest import Arm, Attempt, AttemptState, Manifest, Trial
from curvecall_analysis.format.settings import seconds_in, spelled_time

from .._common.console import say
from .._common.environment import variable
from .._common.errors import BadInput
from .._experiment.browser.arms import protection_of
from .._experiment.links import resolve_links
from .._experiment.loading import Experiment
from .._experiment.own_code.commands import refuse_changed_programs
from .._experiment.plan import Plan, links_at, media_at
from .._experiment.protections import admitted
from .._experiment.sweep import protection_at
from .._jvm.catalogue import Protection, catalogue
from .._jvm.plugins import digest_of, load_plugin


class _Content(NamedTuple):
    """Stands for a file. It can be compared, but would tell a user nothing."""

    record: object


def folder_in_resume_variable(time_limit: str | None) -> Path | None:
    """Always says what it does: a forgotten variable must not silently block new runs."""
    if not (name := variable("resume")):
        return None
    if is_finished(open_folder(Path(name)).manifest, time_limit):
        raise BadInput(f"RESUME names {name}, which is finished: unset it to start a new run")
    say(f"Resuming {name}, as RESUME is set. Its manifest gives the settings.")
    return Path(name)


def is_finished(manifest: Manifest, time_limit: str | None) -> bool:
    """A run that its time limit ended goes on if it is given a longer one."""
    if stopping := manifest.stopping:
        used_s = max(stopping.limit_s, stopping.spent_s)
        longer = time_limit is not None and seconds_in(time_limit) > used_s
        if not stopping.ended or (stopping.ended == "time_limit" and longer):
            return False
    return all(trial.state == "done" for trial in manifest.trials)


def why_finished(manifest: Manifest) -> str:
    if not (stopping := manifest.stopping):
        return "Every trial is done already. The run has a fixed count of repeats."
    if stopping.ended != "time_limit":
        return "Every trial is done already. The run needs no more time."
    limit, spent = spelled_time(stopping.limit_s), spelled_time(stopping.spent_s)
    return (
        f"Every trial is done already. The run had a time limit of {limit}, and took {spent}. "
        "It goes on if --time-limit is longer than both."
    )


def experiment_of(manifest: Manifest, key_file: str | None) -> Experiment:
    # The record of --arm is for people to read. The arms themselves are in `manifest.arms`.
    settings = manifest.settings() | {"key_file": key_file, "arm": []}
    if manifest.shaper != "none":
        settings["shaper"] = manifest.shaper
    try:
        return Experiment.model_validate(settings)
    except ValidationError as error:
        name = error.errors()[0]["loc"][0]
        raise BadInput(f"cannot resume: the setting {name} in the manifest is not valid") from None


def plan_of(manifest: Manifest, experiment: Experiment, scratch: Path) -> Plan:
    """The arms come from the manifest, so curve files are not needed again. Media files are."""
    refuse_changed_programs(manifest.arms)
    references = _load_plugins(manifest)
    recorded = {
        arm: protection_at(_protection(arm, references), arm.point) for arm in manifest.arms
    }
    arms = admitted(recorded, allow_weak=experiment.allow_weak)
    links = resolve_links(experiment.link, experiment.links, real_path=bool(experiment.server))
    points = dict.fromkeys(arm.point for arm in arms)
    _, media = media_at(experiment, arms.values(), points, scratch)
    return Plan(experiment, media, links_at(links, points), arms)


def refuse_if_changed(before: Manifest, now: Manifest) -> None:
    """Trials from before and after share a table, so nothing that times depend on may differ."""
    old, new = _conditions(before), _conditions(now)
    for name, value in old.items():
        if new.get(name) != value:
            change = f"was {value}, and is now {new.get(name)}"
            if isinstance(value, _Content):
                change = "has changed"
            raise BadInput(f"cannot resume: {name} {change}. Put it back, or start a new run")


def set_aside_unfinished(manifest: Manifest, folder: Path) -> None:
    for trial in manifest.trials:
        if trial.state in ("failed", "interrupted"):
            set_aside(trial, folder, trial.state)
        elif trial.state == "pending" and files.trial_folder(folder, trial.id).exists():
            set_aside(trial, folder, "interrupted")  # by a kill, which left the manifest behind


def set_aside(trial: Trial, folder: Path, state: AttemptState) -> None:
    """Moves the trial's logs aside and records why it does not count, before its next try."""
    logs, kept = files.trial_folder(folder, trial.id), None
    if logs.exists():
        places = (f"{files.UNFINISHED}/{trial.id}.{n}" for n in count(1))
        kept = next(place for place in places if not (folder / place).exists())
        (folder / files.UNFINISHED).mkdir(exist_ok=True)
        logs.rename(folder / kept)
    trial.earlier_attempts.append(Attempt(state=state, error=trial.error, logs=kept))
    trial.state, trial.error = "pending", None


def _conditions(manifest: Manifest) -> dict[str, object]:
    hosts = {"client": manifest.client_host, "server": manifest.server_host}
    found: dict[str, object] = {}
    for name, medium in manifest.media.items():
        found[f"the media file {medium.source}"] = _Content(medium.sha256)
        found |= {f"media {name}'s {key}": value for key, value in medium}
    for name, link in manifest.links.items():
        if recording := link.recording:
            found[f"the recording {recording.source}"] = _Content(recording)
        found |= {f"link {name}'s {key}": value for key, value in link if key != "recording"}
    for end, host in hosts.items():
        if host:
            found |= {f"the {end}'s {name}": value for name, value in host.conditions().items()}
    return found | {
        "FFmpeg": manifest.versions.get("ffmpeg"),
        "the number of clocks": len({host.clock_id for host in hosts.values() if host}),
        "the trials": "as many as it takes" if manifest.stopping else len(manifest.trials),
    }


def _load_plugins(manifest: Manifest) -> dict[str, str]:
    """Their references, by digest. One that has changed is not even loaded."""
    for sha256, path in manifest.plugin_files.items():
        if digest_of(path) != sha256:
            raise BadInput(
                f"cannot resume: the library {path} has changed. Put it back, or start a new run"
            )
    return {sha256: load_plugin(path).reference for sha256, path in manifest.plugin_files.items()}


def _protection(arm: Arm, references: Mapping[str, str]) -> Protection:
    if arm.commands:
        return catalogue().unprotected
    numbers = arm.curve_parameters
    curve = json.dumps({"name": arm.curve, **numbers.model_dump()}) if numbers else arm.curve
    if arm.in_browser:
        return protection_of(arm, curve)
    suite, engine = arm.suite_and_engine(references)
    return Protection(suite=catalogue().suite(suite).name, curve=curve, engine=engine)
