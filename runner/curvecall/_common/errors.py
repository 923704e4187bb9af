"""The two ways to fail, and the message for a name that we do not know."""

import difflib
import re
from collections.abc import Iterable, Mapping


class BadInput(Exception):
    """The command or its input was wrong: exit 2."""


class Failure(Exception):
    """A trial or a check failed: exit 1."""


def choose(kind: str, spelled: str, names: Iterable[str], aliases: Mapping[str, str] = {}) -> str:
    """The name that the user means, whatever the case, dashes and underscores."""
    names = list(names)
    known = {_fold(alias): name for alias, name in aliases.items()}
    known |= {_fold(name): name for name in names}
    if _fold(spelled) in known:
        return known[_fold(spelled)]
    nearest = difflib.get_close_matches(_fold(spelled), known, n=1, cutoff=0.5)
    suggestion = f"; did you mean {known[nearest[0]]}?" if nearest else "."
    raise BadInput(f"unknown {kind} {spelled!r}{suggestion} Valid: {', '.join(names)}")


def _fold(name: str) -> str:
    return re.sub(r"[-_\s]", "", name).casefold()
