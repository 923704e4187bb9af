"""Reads our variables, and keeps the names of those that were set.

A name such as DURATION may have been set for another program, so the user is told of each that
counts. Only names are ever shown, as a value may be a secret, ours or that program's.
"""

import os
import sys
from collections.abc import Iterable

_is_announced: dict[str, bool] = {}  # by name


def variable(name: str) -> str:
    """Empty if it is unset or blank. Compose passes an unset variable on as an empty one."""
    if value := os.environ.get(name.upper(), "").strip():
        _is_announced.setdefault(name.upper(), False)
    return value


def is_blank(name: str) -> bool:
    """Whether it is set, but to nothing."""
    return name.upper() in os.environ and not os.environ[name.upper()].strip()


def announce_environment() -> None:
    """Comes before all other output. It waits for that, so that a refusal stays one line."""
    if names := [name for name, is_announced in _is_announced.items() if not is_announced]:
        _is_announced.update(dict.fromkeys(names, True))
        print(_in_words(names), file=sys.stderr)


def last_word() -> str:
    """Names every variable that the command has taken, and forgets them."""
    words = _in_words(_is_announced)
    _is_announced.clear()
    return words


def _in_words(names: Iterable[str]) -> str:
    return f"Taken from the environment: {', '.join(sorted(names))}." if names else ""
