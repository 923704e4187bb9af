"""The shell command that runs a folder's experiment again."""

import json
import shlex

from pydantic import JsonValue

from ..format.manifest import Arm, Manifest
from ..format.settings import SETTINGS, default_of, flag_of


def repeat_command(manifest: Manifest, margin_ms: float, playout_ms: float) -> str | None:
    """None for a folder from `serve` or `call`."""
    if manifest.written_by != "run":
        return None
    settings = dict(manifest.settings(), seed=manifest.seed, margin=margin_ms, playout=playout_ms)
    pairs = dict.fromkeys((a.curve, a.engine) for a in manifest.arms if a.chosen_curve)
    curves, engines = (list(dict.fromkeys(pair[i] for pair in pairs)) for i in (0, 1))
    if not settings["arm"] and len(pairs) < len(curves) * len(engines):
        # The engines came from `best`, which depends on the host and on the release.
        settings["arm"] = list(dict.fromkeys(map(_spelled, manifest.arms)))
    if settings["arm"]:
        settings |= dict.fromkeys(("curve", "suite", "engine"))
    elif engines:
        settings["engine"] = list(engines)
    if manifest.shaper != "none":
        settings["shaper"] = manifest.shaper  # `auto` may choose otherwise on another host
    flags = shlex.join(word for name, value in settings.items() for word in _words(name, value))
    if profiles := _profiles(settings.get("links")):
        # No flag defines a link's profile, so the command brings its own experiment file.
        write = f"links=$(mktemp) && printf '%s\\n' {shlex.join(profiles)} >\"$links\""
        return f'{write} &&\n{manifest.command} run "$links" {flags}'
    return f"{manifest.command} run {flags}"


def _words(name: str, value: JsonValue) -> list[str]:
    if value is None or name not in SETTINGS or not SETTINGS[name].repeated:
        return []
    if isinstance(value, bool):
        return [] if value == default_of(name) else [flag_of(name, negated=not value)]
    items = value if isinstance(value, list) else [value]
    texts = [str(item).removesuffix(".0" if isinstance(item, float) else "") for item in items]
    return [word for text in texts for word in (flag_of(name), text)]


def _spelled(arm: Arm) -> str:
    return f"{arm.suite}@{arm.curve}@{arm.engine}" if arm.chosen_curve else arm.suite


def _profiles(links: JsonValue) -> list[str]:
    """Lines of TOML, whose strings and truth values are written as JSON's are."""
    lines = []
    for name, profile in links.items() if isinstance(links, dict) else ():
        lines.append(f"[links.{json.dumps(name, ensure_ascii=False)}]")
        lines += [
            f"{key} = {json.dumps(value, ensure_ascii=False)}"
            for key, value in (profile.items() if isinstance(profile, dict) else ())
            if value is not None and (value != "" or key in ("down", "up"))
        ]
    return lines
