"""The shell command that runs a folder's experiment again."""

import json
import re
import shlex
from collections.abc import Mapping

from pydantic import JsonValue

from ...format.manifest import Manifest
from ...format.named_arm import BEFORE_LABEL, NamedArm, named_arms
from ...format.settings import SETTINGS, Buffer, default_of, flag_of

_LINE, _LONGEST_WORD = 84, 64  # characters; the second leaves room for a flag


def repeat_command(manifest: Manifest, margin_ms: float, playout_ms: Buffer) -> str | None:
    """None for a folder from `serve` or `call`."""
    if manifest.written_by != "run":
        return None
    settings = dict(manifest.settings(), seed=manifest.seed, margin=margin_ms, playout=playout_ms)
    named = named_arms(manifest.arms, manifest.plugin_files)
    pairs = dict.fromkeys((arm.curve, arm.engine) for arm in named if arm.curve)
    curves, engines = (list(dict.fromkeys(pair[i] for pair in pairs)) for i in (0, 1))
    # Engines that came from `best` depend on the host and on the release, so they are named too.
    is_by_name = bool(settings.pop("arm")) or len(pairs) < len(curves) * len(engines)
    arms = named if is_by_name else []
    if arms:
        settings |= dict.fromkeys(("curve", "suite", "engine"))
    elif engines:
        settings["engine"] = list(engines)
    if manifest.shaper != "none":
        settings["shaper"] = manifest.shaper  # `auto` may choose otherwise on another host
    if manifest.in_compose:
        return _under_compose(settings, arms, manifest.seed)
    # What no flag can say, or say safely, goes into an experiment file on standard input.
    lists = {name: value for name, value in settings.items() if _would_be_split(value)}
    file = _pairs(lists)
    if all(map(_fits_a_flag, arms)):
        settings = {"arm": [str(arm) for arm in arms], **settings}
    else:
        file += [line for arm in arms for line in _arm_table(arm)]
    file += _profiles(settings.get("links"))
    flags = [
        words
        for name, value in settings.items()
        if name not in lists
        for words in _flags(name, value)
    ]
    if any(arm.server_command for arm in arms) or (file and manifest.plugin_files):
        flags.append("--allow-code")
    if not file:
        return _in_lines([manifest.run_command, *flags])
    return _in_lines([*_writing(file), f"| {manifest.run_command} -", *flags])


def _under_compose(settings: dict[str, JsonValue], arms: list[NamedArm], seed: int) -> str:
    """`up` takes variables, and no standard input. Only its link can run netem."""
    lists = {name: value for name, value in settings.items() if _would_be_split(value)}
    file = [*_pairs(lists), *(line for arm in arms for line in _arm_table(arm))]
    file += _profiles(settings.get("links"))
    variables = [
        f"{name.upper()}={_quoted(','.join(texts))}"
        for name, value in settings.items()
        if name not in lists and (texts := _texts(name, value))
    ]
    if not file:
        return _in_lines([*variables, "docker compose up"])
    name = f"repeat-{seed}.toml"
    to_file = [*_writing(file), f">{name} &&", f"EXPERIMENT={name}"]
    return _in_lines([*to_file, *variables, "docker compose up"])


def _writing(lines: list[str]) -> list[str]:
    return ["printf '%s\\n'", *map(_quoted, lines)]


def _would_be_split(value: JsonValue) -> bool:
    return isinstance(value, list) and any("," in str(entry) for entry in value)


def _fits_a_flag(arm: NamedArm) -> bool:
    is_split = any(mark in field for field in arm for mark in (",", "@", BEFORE_LABEL))
    return not is_split and not arm.server_command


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
    texts = _texts(name, value)
    if isinstance(value, bool):
        return [flag_of(name, negated=not value) for _ in texts]
    return [f"{flag_of(name)} {_quoted(text)}" for text in texts]


def _texts(name: str, value: JsonValue) -> list[str]:
    """Of each of its items. Empty if the command need not say it."""
    if value is None or name not in SETTINGS or not SETTINGS[name].repeated:
        return []
    if isinstance(value, bool):
        return [] if value == default_of(name) else [json.dumps(value)]
    items = value if isinstance(value, list) else [value]
    return [str(item).removesuffix(".0" if isinstance(item, float) else "") for item in items]


def _arm_table(arm: NamedArm) -> list[str]:
    arm = arm._replace(suite="") if arm.server_command else arm
    return ["[[arm]]", *_pairs({key: value for key, value in arm._asdict().items() if value})]


def _profiles(links: JsonValue) -> list[str]:
    lines = []
    for name, profile in links.items() if isinstance(links, dict) else ():
        given = {
            key: value
            for key, value in (profile.items() if isinstance(profile, dict) else ())
            if value is not None and (value != "" or key in ("down", "up"))
        }
        lines += [f"[links.{json.dumps(name, ensure_ascii=False)}]", *_pairs(given)]
    return lines


def _pairs(table: Mapping[str, JsonValue]) -> list[str]:
    """Lines of TOML, whose strings, lists and truth values are written as JSON's are."""
    return [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in table.items()]
