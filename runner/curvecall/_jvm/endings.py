"""Tells whether a signal ended a JVM, which its exit status alone does not always say."""

import re
import signal
from contextlib import suppress

# The JVM catches these, shuts down, and exits with 128 plus the signal's number.
_CAUGHT = {128 + number: number for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM)}
# After a fault it prints this, and then aborts itself.
_FAULT = re.compile(r"^# +SIG\w+ \(0x([0-9a-f]+)\)", re.M)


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
