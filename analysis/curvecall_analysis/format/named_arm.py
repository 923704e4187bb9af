"""An arm as the user names it, with --arm or in an [[arm]] table."""

from collections.abc import Iterable, Mapping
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


def named_arms(arms: Iterable["Arm"], plugin_files: Mapping[str, str] = {}) -> list[NamedArm]:
    """Those that would give these arms again, each once."""
    every = list(arms)
    # Beside other arms, a browser's come from the same names.
    asked = [arm for arm in every if not arm.in_browser] or every
    return list(dict.fromkeys(_named(arm, plugin_files) for arm in asked))


def _named(arm: "Arm", plugin_files: Mapping[str, str]) -> NamedArm:
    suite, engine = arm.suite_and_engine(plugin_files)
    named = NamedArm(suite, label=arm.title or "")
    if own := arm.commands:
        return named._replace(server_command=own.server, client_command=own.client)
    engine = "best" if arm.in_browser else engine  # it has only one
    return named._replace(curve=arm.curve, engine=engine) if arm.chosen_curve else named
