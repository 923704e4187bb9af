"""Tells how a JVM ended, which its exit status alone does not always say."""

import re
import signal
from contextlib import suppress

from .._common.console import say
from .._common.errors import BadInput, Failure
from .options import refuse_old_java, without_echo

# The JVM catches these, shuts down, and exits with 128 plus the signal's number.
_CAUGHT = {128 + number: number for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM)}
# After a fault it prints this, and then aborts itself.
_FAULT = re.compile(r"^# +SIG\w+ \(0x([0-9a-f]+)\)", re.M)
PLUGIN_FAULT = 70  # the exit status that guard.c gives, after one line


class PluginFault(Failure):
    """A user's library crashed, hung or broke another rule of curvecall.h."""


def check_ending(java: str, status: int, stdout: bytes, stderr: bytes) -> None:
    """Raises if a jar's command failed, and otherwise passes on its warnings."""
    message = without_echo(stderr.decode(errors="replace"))
    if death := death_by_signal(status, stdout.decode(errors="replace")):
        raise Failure(f"Java {death}")
    if status == PLUGIN_FAULT:
        raise PluginFault(message.rpartition("\n")[2])
    if status == 1:
        refuse_old_java(java)
    if status == 2:
        raise BadInput(message.splitlines()[-1])
    if status:
        raise Failure(message or f"Java ended with exit status {status}")
    for line in message.splitlines():
        if line.startswith("warning: "):
            say(line)


def death_by_signal(status: int, stdout: str) -> str | None:
    """Such as "was killed by signal 15 (SIGTERM)". None if the JVM ended by itself."""
    if status and (fault := _FAULT.search(stdout)):
        return f"crashed with {_named(int(fault[1], 16))}"
    number = -status if status < 0 else _CAUGHT.get(status)
    return None if number is None else f"was killed by {_named(number)}"


def _named(number: int) -> str:
    with suppress(ValueError):  # a real-time signal has no name
        return f"signal {number:d} ({signal.Signals(number).name})"
    return f"signal {number}"
