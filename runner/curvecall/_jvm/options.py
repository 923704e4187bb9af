"""The options that the user's environment gives to every JVM, and whether they can be used."""

import os
import re
import subprocess
from collections.abc import Iterable, Sequence
from functools import cache

from .._common.errors import BadInput

OLDEST_JAVA = 17

_VARIABLES = ("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")  # in the JVM's order
_SECRET_SETTING = re.compile(
    r"((?:pass|pwd|secret|token|key|credential|auth)[\w.]*=).*", re.I | re.S
)
_USER_IN_URL = re.compile(r"(?<=://).*(?=@)", re.S)
_ECHO = re.compile(r"^((NOTE: )?Picked up .*|\d+ compiler directives added)\n?", re.M)


def variables_set() -> list[str]:
    return [name for name in _VARIABLES if os.environ.get(name, "").strip()]


def options_from_environment() -> list[str]:
    text = " ".join(os.environ[name] for name in variables_set())
    return without_secrets(re.findall(r"""(?:"[^"]*"|'[^']*'|\S)+""", text))


def without_secrets(options: Iterable[str]) -> list[str]:
    """These variables often hold a proxy's password, and results get published."""
    return [
        _USER_IN_URL.sub("(hidden)", _SECRET_SETTING.sub(r"\1(hidden)", option))
        if not option.startswith("-X")
        else option
        for option in options
    ]


def without_echo(stderr: str) -> str:
    """The JVM starts by printing the variables, passwords included, and that it took our flags."""
    return _ECHO.sub("", stderr).strip()


def refuse_old_java(java: str) -> None:
    said = _version([java])
    found = re.search(r'version "(?:1\.)?(\d+)', said.stderr)
    if found and int(found[1]) < OLDEST_JAVA:
        raise BadInput(
            f"curvecall needs Java {OLDEST_JAVA} or later, and {java} is Java {found[1]}"
        )


@cache
def refuse_unusable_options(command: tuple[str, ...]) -> None:
    """Tries the JVM with our flags and the user's options, and names the variable at fault."""
    if not variables_set() or not (problem := _problem(_version(command, keep=_VARIABLES))):
        return
    refuse_old_java(command[0])
    if _problem(_version(command)):
        return  # the variables are not the cause, and the real start will say what is
    alone = [name for name in variables_set() if _problem(_version(command, keep=[name]))]
    names = " and ".join(alone or variables_set())
    raise BadInput(f"Java cannot run with the options in {names}: {problem}. Unset or change it")


def _version(command: Sequence[str], keep: Sequence[str] = ()) -> subprocess.CompletedProcess[str]:
    dropped = set(_VARIABLES) - set(keep)
    return subprocess.run(
        [*command, "-version"],
        capture_output=True,
        text=True,
        errors="replace",
        stdin=subprocess.DEVNULL,
        env={name: value for name, value in os.environ.items() if name not in dropped},
    )


def _problem(done: subprocess.CompletedProcess[str]) -> str | None:
    if done.returncode:
        lines = without_echo(done.stderr + done.stdout).splitlines()
        telling = [line for line in lines if line and not line.startswith("Error occurred")]
        return telling[0].rstrip(".") if telling else f"it exits with status {done.returncode}"
    return "they make it write to standard output, which carries our data" if done.stdout else None
