"""The shell command that runs a folder's experiment again."""

import json
import shlex

from pydantic import JsonValue

from ..format.manifest import Manifest
from ..format.settings import SETTINGS, default_of, flag_of


def repeat_command(manifest: Manifest, margin_ms: float, playout_ms: float) -> str | None:
    """None for a folder from `serve` or `call`."""
    if manifest.written_by != "run":
        return None
    settings = dict(manifest.settings(), seed=manifest.seed, margin=margin_ms, playout=playout_ms)
    if settings["arm"]:
        settings |= dict.fromkeys(("curve", "suite", "engine"))
    elif engines := _engines(manifest):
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


def _engines(manifest: Manifest) -> list[str]:
    """The --engine values that give the same arms. One that only some curves ran on was `best`."""
    pairs = list(dict.fromkeys((a.curve, a.engine) for a in manifest.arms if a.chosen_curve))
    curves = {curve for curve, _ in pairs}
    first_round = {engine for _, engine in pairs[: len(curves)]}
    asked = [e if all((curve, e) in pairs for curve in curves) else "best" for _, e in pairs]
    return list(dict.fromkeys(["best", *asked] if len(first_round) > 1 else asked))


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
