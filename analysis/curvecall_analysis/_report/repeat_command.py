"""The shell command that runs a folder's experiment again."""

import json
import re
import shlex

from pydantic import JsonValue

from ..format.manifest import Arm, Manifest
from ..format.settings import SETTINGS, default_of, flag_of

_LINE, _LONGEST_WORD = 84, 64  # characters; the second leaves room for a flag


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
    flags = [words for name, value in settings.items() for words in _flags(name, value)]
    if not (profiles := _profiles(settings.get("links"))):
        return _in_lines([f"{manifest.command} run", *flags])
    # No flag defines a link's profile, so the command brings its own experiment file.
    write = ["links=$(mktemp) && printf '%s\\n'", *map(_quoted, profiles), '>"$links" &&']
    return _in_lines([*write, f'{manifest.command} run "$links"', *flags])


def _in_lines(phrases: list[str]) -> str:
    """Each line fits on paper, and all but the last end in a backslash, so no part runs alone."""
    lines = [""]
    for phrase in phrases:
        first, *rest = phrase.split("\\\n")
        if len(lines[-1]) + len(first) > _LINE:
            lines.append("  ")
        lines[-1] += first
        lines += rest
        lines[-1] += " "
    return "\\\n".join(lines).rstrip()


def _quoted(word: str) -> str:
    """A long word goes on at the start of the next line."""
    pieces = [""]
    for character in word:
        if len(_spaced(pieces[-1] + character)) > _LONGEST_WORD:
            pieces.append("")
        pieces[-1] += character
    return "\\\n".join(map(_spaced, pieces))


def _spaced(text: str) -> str:
    """Quoted, with no two spaces together, as a PDF viewer would copy them as one."""
    return re.sub(" (?= )", " ''", shlex.quote(text))


def _flags(name: str, value: JsonValue) -> list[str]:
    if value is None or name not in SETTINGS or not SETTINGS[name].repeated:
        return []
    if isinstance(value, bool):
        return [] if value == default_of(name) else [flag_of(name, negated=not value)]
    items = value if isinstance(value, list) else [value]
    texts = [str(item).removesuffix(".0" if isinstance(item, float) else "") for item in items]
    return [f"{flag_of(name)} {_quoted(text)}" for text in texts]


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
