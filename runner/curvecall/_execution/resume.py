"""Takes up an unfinished results folder: the same plan, on the same host and software."""

import json
from itertools import count
from pathlib import Path

from curvecall_analysis.format import files
from curvecall_analysis.format.folder import open_folder
from curvecall_analysis.format.manifest import Arm, Attempt, Manifest

from .._common.console import say
from .._common.errors import BadInput
from .._experiment.links import resolve_links
from .._experiment.loading import Experiment, variable
from .._experiment.plan import Plan
from .._jvm.catalogue import Protection, catalogue
from .._media.prepare import prepare_media


def folder_in_resume_variable() -> Path | None:
    """Always says what it does: a forgotten variable must not silently block new runs."""
    if not (name := variable("resume")):
        return None
    if all(trial.state == "done" for trial in open_folder(Path(name)).manifest.trials):
        raise BadInput(f"RESUME names {name}, which is finished: unset it to start a new run")
    say(f"Resuming {name}, as RESUME is set. Its manifest gives the settings.")
    return Path(name)


def experiment_of(manifest: Manifest, key_file: str | None) -> Experiment:
    settings = manifest.experiment | {"key_file": key_file}
    if manifest.shaper != "none":
        settings["shaper"] = manifest.shaper
    return Experiment.model_validate(settings)


def plan_of(manifest: Manifest, experiment: Experiment, scratch: Path) -> Plan:
    """The arms come from the manifest, so curve files are not needed again. Media files are."""
    arms = {arm: _protection(arm) for arm in manifest.arms}
    links = resolve_links(experiment.link, experiment.links, real_path=bool(experiment.server))
    media = prepare_media(experiment, list(dict.fromkeys(arms.values())), scratch)
    return Plan(experiment, media, links, arms)


def refuse_if_changed(before: Manifest, now: Manifest) -> None:
    """Trials from before and after share a table, so nothing that times depend on may differ."""
    old, new = _conditions(before), _conditions(now)
    for name, value in old.items():
        if new.get(name) != value:
            raise BadInput(f"cannot resume: {name} was {value}, and is now {new.get(name)}")


def set_aside_unfinished(manifest: Manifest, folder: Path) -> None:
    """Moves each unfinished trial's logs aside and records why it stopped, before its next try."""
    for trial in manifest.trials:
        logs, kept = files.trial_folder(folder, trial.id), None
        if trial.state == "done" or (trial.state == "pending" and not logs.exists()):
            continue
        if logs.exists():
            places = (f"{files.UNFINISHED}/{trial.id}.{n}" for n in count(1))
            kept = next(place for place in places if not (folder / place).exists())
            (folder / files.UNFINISHED).mkdir(exist_ok=True)
            logs.rename(folder / kept)
        # A killed run leaves logs for a trial that its manifest still calls pending.
        state = "interrupted" if trial.state == "pending" else trial.state
        trial.earlier_attempts.append(Attempt(state=state, error=trial.error, logs=kept))
        trial.state, trial.error = "pending", None


def _conditions(manifest: Manifest) -> dict[str, object]:
    hosts = {"client": manifest.client_host, "server": manifest.server_host}
    found: dict[str, object] = {}
    for kind, records in (("media", manifest.media), ("link", manifest.links)):
        for name, record in records.items():
            found |= {f"{kind} {name}'s {key}": value for key, value in record}
    for end, host in hosts.items():
        if host:
            found |= {f"the {end}'s {name}": value for name, value in host.conditions().items()}
    return found | {
        "FFmpeg": manifest.versions.get("ffmpeg"),
        "the number of clocks": len({host.clock_id for host in hosts.values() if host}),
        "the trials": len(manifest.trials),
    }


def _protection(arm: Arm) -> Protection:
    numbers = arm.curve_parameters
    curve = json.dumps({"name": arm.curve, **numbers.model_dump()}) if numbers else arm.curve
    return Protection(suite=catalogue().suite(arm.suite).name, curve=curve, engine=arm.engine)
