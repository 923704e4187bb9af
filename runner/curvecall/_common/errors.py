"""The two ways to fail, and the message for a name that we do not know."""

import difflib
import errno
import re
from collections.abc import Iterable, Mapping
from typing import Literal

# The failures that the runner treats specially. Java and agents send these beside their message.
FailureCode = Literal["no_answer", "disk_full", "other"]


class BadInput(Exception):
    """The command or its input was wrong: exit 2."""


class Failure(Exception):
    """A trial or a check failed: exit 1."""

    def __init__(self, message: str, code: FailureCode = "other") -> None:
        super().__init__(message)
        self.code = code


def code_of(error: BaseException) -> FailureCode:
    if isinstance(error, Failure):
        return error.code
    return "disk_full" if isinstance(error, OSError) and error.errno == errno.ENOSPC else "other"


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


def began_with_ctrl_c(error: BaseException | None) -> bool:
    """Stopping a half-started process can fail in turn, and must not hide the interrupt."""
    return error is not None and (
        isinstance(error, KeyboardInterrupt) or began_with_ctrl_c(error.__context__)
    )
