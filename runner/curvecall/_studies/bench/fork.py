"""A JVM in which JMH times one case, and which runs only in the turns that it is given."""

import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import IO, NamedTuple

from pydantic import TypeAdapter

from ..._jvm.launch import MEASURED_FLAGS, check_ending, java_command, java_environment

_WAITING = b"waiting\n"
# JMH's lock file would shut out the other forks.
_FLAGS = (*MEASURED_FLAGS, "-Djmh.ignoreLock=true")


class Measurement(NamedTuple):
    iterations_us: list[float]
    allocated_bytes: float


@dataclass
class Fork:
    _process: subprocess.Popen[bytes]
    _errors: IO[bytes]
    _java: str
    _printed: bytes = b""

    def await_rest(self) -> None:
        """Returns when the JVM waits for its next turn, or has ended after its last."""
        assert self._process.stdout
        for line in self._process.stdout:
            if line == _WAITING:
                return
            self._printed += line
        status = self._process.wait()
        self._errors.seek(0)
        check_ending(self._java, status, self._printed, self._errors.read())

    def take_turn(self) -> None:
        assert self._process.stdin
        with suppress(BrokenPipeError):  # the wait says why it died
            self._process.stdin.write(b"\n")
        self.await_rest()

    def measurement(self) -> Measurement:
        return TypeAdapter(Measurement).validate_json(self._printed.splitlines()[-1])


@contextmanager
def start_fork(arguments: Sequence[object]) -> Iterator[Fork]:
    """The JVM ends when its input closes, even if we are killed."""
    command = [*java_command("bench", _FLAGS), "measure", *map(str, arguments)]
    with (
        tempfile.TemporaryFile() as errors,
        subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            bufsize=0,
            env=java_environment(),
        ) as process,
    ):
        try:
            fork = Fork(process, errors, command[0])
            fork.await_rest()  # no two start at once, as Jitsi then times its ciphers to pick one
            yield fork
        finally:
            process.kill()
