"""Reads an arm from its table, or from its spelling: SUITE@CURVE@ENGINE as LABEL."""

import re
from collections.abc import Mapping
from pathlib import PurePath

from curvecall_analysis.format.named_arm import BEFORE_LABEL, COMMAND, NamedArm

from .._common.errors import BadInput
from .._jvm.catalogue import catalogue
from .own_code.libraries import ends_as_a_library

_LONGEST_LABEL = 80
_COMMANDS = "server_command", "client_command"


def parse_arm(text: str) -> NamedArm:
    spelled, has_label, label = f"{text} ".partition(BEFORE_LABEL)
    parts = spelled.split("@")
    before_library = parts[:-1] if ends_as_a_library(parts[-1]) else parts
    if in_path := [at for at, part in enumerate(before_library) if at > 1 and _is_path(part)]:
        end = in_path[-1] + 1
        parts[1:end] = ["@".join(parts[1:end])]
    if len(parts) > 3:
        raise BadInput(f"an arm is SUITE@CURVE or SUITE@CURVE@ENGINE, not {text!r}")
    fields = dict(zip(NamedArm._fields, parts, strict=False))
    return _arm(fields | ({"label": label} if has_label else {}), f"the arm {text!r}")


def split_arms(text: str) -> list[str]:
    """A label may hold commas, so within one a comma separates only if an arm follows it."""
    arms: list[str] = []
    for part in text.split(","):
        may_be_label = bool(arms) and BEFORE_LABEL in arms[-1] and BEFORE_LABEL not in part
        if not may_be_label or "@" in part or not part.strip():
            arms.append(part)
        elif not _names_a_suite(part):
            arms[-1] += f",{part}"
        elif part[0].isspace():
            raise BadInput(
                f"in {text!r}, {part.strip()!r} could be an arm or the rest of a label. For an "
                "arm, leave out the space before it; for a label, use [[arm]] in an experiment file"
            )
        else:
            arms.append(part)
    return arms


def arm_of_table(table: Mapping[str, object]) -> NamedArm:
    """From an experiment file's [[arm]]."""
    commands = {key: _words(key, table[key]) for key in _COMMANDS if key in table}
    others = {key: value for key, value in table.items() if key not in commands}
    texts = {key: value for key, value in others.items() if isinstance(value, str)}
    if not (commands or "suite" in table) or texts != others:
        raise BadInput(
            "each [[arm]] needs a suite or two commands, and its other values must be text in "
            "quotes"
        )
    if not commands:
        return _arm(texts, "an [[arm]]")
    if missing := [key for key in _COMMANDS if key not in commands]:
        raise BadInput(f"an [[arm]] with a {next(iter(commands))} needs a {missing[0]} too")
    if needless := [key for key in texts if key != "label"]:
        raise BadInput(f"an [[arm]] with commands takes no {needless[0]}: the programs choose that")
    server, client = (commands[key] for key in _COMMANDS)
    fields = {"suite": COMMAND, "label": PurePath(server[0]).name} | texts
    return _arm(fields, "an [[arm]]")._replace(server_command=server, client_command=client)


def _words(key: str, given: object) -> tuple[str, ...]:
    words = tuple(given) if isinstance(given, list | tuple) else ()
    if not words or not all(isinstance(word, str) for word in words):
        raise BadInput(
            f'{key} must be a list of words in quotes, as in ["ffmpeg", "-t", "5"]: no shell '
            "splits it"
        )
    if not words[0].strip() or any("\0" in word for word in words):
        raise BadInput(f"{key} must begin with a program, and no word may hold a zero byte")
    return words


def _arm(fields: Mapping[str, str], which: str) -> NamedArm:
    for key, value in fields.items():
        if not value.strip():
            raise BadInput(f"{which} has an empty {key}")
    suite, curve, engine, label = (fields.get(key, "").strip() for key in NamedArm._fields[:4])
    arm = NamedArm(suite, curve, engine, label)
    if len(arm.label) > _LONGEST_LABEL:
        raise BadInput(f"the label of the arm {arm.suite!r} is over {_LONGEST_LABEL} characters")
    return arm


def _is_path(part: str) -> bool:
    """None of our engines has these in its name."""
    return "/" in part or "." in part


def _names_a_suite(part: str) -> bool:
    family = re.sub(":.*", "", part).strip().lower()
    return any(family == suite.name for suite in catalogue().suites)
