"""An arm as the user names it, with --arm or in an [[arm]] table."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from .manifest import Arm

BEFORE_LABEL = " as "
COMMAND = "command"  # stands for the suite of an arm that runs the user's own programs


class NamedArm(NamedTuple):
    suite: str
    curve: str = ""
    engine: str = ""
    label: str = ""
    server_command: tuple[str, ...] = ()
    client_command: tuple[str, ...] = ()

    def __str__(self) -> str:
        """For people to read. A path or a label may hold the separators, so it may not parse."""
        parts = "@".join(filter(None, (self.suite, self.curve, self.engine)))
        return f"{parts}{BEFORE_LABEL}{self.label}" if self.label else parts


def named_arms(arms: Iterable["Arm"]) -> list[NamedArm]:
    """Those that would give these arms again, each once."""
    return list(dict.fromkeys(map(_named, arms)))


def _named(arm: "Arm") -> NamedArm:
    named = NamedArm(arm.suite, label=arm.title or "")
    if own := arm.commands:
        return named._replace(server_command=own.server, client_command=own.client)
    return named._replace(curve=arm.curve, engine=arm.engine) if arm.chosen_curve else named
