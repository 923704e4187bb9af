"""The words of an arm's commands: where their files are, and what their variables stand for."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from curvecall_analysis.format.manifest import Arm, Commands
from curvecall_analysis.format.named_arm import NamedArm

from ..._common.errors import BadInput

# Once an experiment is loaded, it stands for the current folder, as all its other paths do.
_FOLDER = "EXPERIMENT_FOLDER"


def located_command(words: Sequence[str], folder: Path) -> tuple[str, ...]:
    """A program with a relative path is found from the folder too."""
    if not words:
        return ()
    program = os.path.expanduser(words[0])  # noqa: PTH111 (never raises)
    if "/" in program and not program.startswith(("/", "$")):
        program = str(Path(f"${_FOLDER}", program))
    if folder == Path():
        return program, *words[1:]
    return tuple(filled([program, *words[1:]], {_FOLDER: str(f"${_FOLDER}" / folder)}))


def filled(words: Iterable[str], variables: Mapping[str, str]) -> list[str]:
    """Replaces $NAME and ${NAME}, for these names alone. A word stays one word."""
    names = "|".join(variables)
    pattern = re.compile(rf"\$(?:({names})\b|\{{({names})\}})")
    return [pattern.sub(lambda found: variables[found[1] or found[2]], word) for word in words]


def runnable(words: Sequence[str]) -> list[str]:
    """With the paths that it needs in any other folder."""
    return filled(words, {_FOLDER: str(Path.cwd())})


def commands_of(arm: NamedArm) -> Commands | None:
    if not arm.server_command:
        return None
    server, client = arm.server_command, arm.client_command
    return Commands(server=server, client=client, sha256=_digest(arm.label, server, client))


def refuse_changed_programs(arms: Iterable[Arm]) -> None:
    for title, own in {arm.title or "": arm.commands for arm in arms}.items():
        if own and _digest(title, own.server, own.client) != own.sha256:
            raise BadInput(
                f"cannot resume: a file in the commands of {title} has changed. Put it back, or "
                "start a new run"
            )


def _digest(title: str, *commands: Sequence[str]) -> str:
    """Of each program, and of each file that one of its words names by a whole path."""
    digest = hashlib.sha256()
    for words in commands:
        program, *arguments = runnable(words)
        if not (path := shutil.which(program)):
            why = "is not executable" if Path(program).is_file() else "is not found"
            raise BadInput(f"the program {program!r} of the arm {title!r} {why}")
        own = (each for each in arguments if each.startswith("/"))
        for name in (path, *filter(os.path.isfile, own)):
            with Path(name).open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
