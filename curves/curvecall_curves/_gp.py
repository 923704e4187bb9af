"""A PARI/GP process, which runs the functions of our scripts on integers and nothing else."""

import ctypes
import json
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any

from ._errors import LabFailure, LabInputError

_SCRIPTS = sorted((Path(__file__).parent / "gp").glob("*.gp"))
_DEFAULTS = (
    "parisize=64M",
    "parisizemax=4G",
    "debugmem=0",
    "nbthreads=1",  # we spread the work over processes
    "recover=0",  # an error ends the process, and so cannot leave us waiting
)
_ANSWER = "answer "
_PR_SET_PDEATHSIG = 1


class Gp:
    """Takes one question at a time. Wait for its answer with `receive`, or with a selector."""

    def __init__(self, questions: IO[str], answers: IO[str]) -> None:
        self._questions, self._answers = questions, answers

    def fileno(self) -> int:
        return self._answers.fileno()

    def send(self, function: str, *arguments: int) -> None:
        # The hex format raises on anything but an integer, so no text can reach GP.
        spelled = ",".join(f"{argument:#x}" for argument in arguments)
        with suppress(BrokenPipeError):  # `receive` reports why GP ended
            self._questions.write(f'print("{_ANSWER}",{function}({spelled}))\n')
            self._questions.flush()

    def receive(self) -> Any:
        """An integer, or nested lists of them."""
        complaints = []
        for line in self._answers:
            if line.startswith(_ANSWER):
                return json.loads(line.removeprefix(_ANSWER))
            complaints += line.replace("***", "").split()
        raise LabFailure(f"PARI/GP stopped: {' '.join(complaints[-30:]) or 'it gave no reason'}")

    def ask(self, function: str, *arguments: int) -> Any:
        self.send(function, *arguments)
        return self.receive()


def require_gp() -> str:
    program = shutil.which("gp")
    if not program:
        raise LabInputError(
            "this command needs PARI/GP, and gp is not on the PATH. To install it, run: "
            "sudo apt-get install pari-gp pari-seadata (or: brew install pari pari-seadata)"
        )
    return program


@contextmanager
def start_gp() -> Iterator[Gp]:
    defaults = [word for default in _DEFAULTS for word in ("--default", default)]
    process = subprocess.Popen(
        [require_gp(), "--quiet", "--fast", *defaults, *_SCRIPTS],  # --fast: read no gprc
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        process_group=0,  # so that Ctrl-C reaches only us
        # Have the kernel end GP if we are killed: while busy, it would not see its input close.
        preexec_fn=partial(ctypes.CDLL(None).prctl, _PR_SET_PDEATHSIG, signal.SIGKILL)
        if sys.platform == "linux"
        else None,
    )
    assert process.stdin
    assert process.stdout
    try:
        yield Gp(process.stdin, process.stdout)
    finally:
        process.kill()
        process.communicate()
