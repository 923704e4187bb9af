"""Runs a witness, and perhaps a spinner, on one core for as long as some calls last."""

import json
import os
import resource
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from pydantic import BaseModel

from curvecall_analysis.format.records import Stall

from .._common.errors import Failure
from .cores import allowed_cores, pin_thread


class WatchReport(BaseModel, frozen=True):
    stalls: list[Stall]
    cpu_ms: float  # of the witness and the spinner, which is no sign of a busy host


class Watch:
    """Both programs end when their input closes, so neither outlives a runner that is killed."""

    def __init__(self, core: int | None, call_pids: Sequence[int], *, awake: bool = False) -> None:
        with ExitStack() as running:
            self._witness = _start("witness.py", call_pids, core, running)
            if sys.platform == "linux":
                with suppress(OSError):  # as a batch process, it never interrupts a packet
                    os.sched_setscheduler(self._witness.pid, os.SCHED_BATCH, os.sched_param(0))
            if awake:
                _spin(_start("spinner.py", (), core, running))
            self._running = running.pop_all()

    def stop(self) -> WatchReport:
        before_s = _cpu_of_ended_children_s()
        with self._running:
            printed = self._witness.communicate()[0]
        if self._witness.returncode:
            raise Failure(f"the witness of stalls ended with status {self._witness.returncode}")
        stalls = [Stall(start_ns=start, end_ns=end) for start, end in json.loads(printed)]
        return WatchReport(stalls=stalls, cpu_ms=1000 * (_cpu_of_ended_children_s() - before_s))


def obstacle_to_idle_priority() -> str | None:
    try:
        Watch(None, (), awake=True).stop()
    except OSError as error:
        return f"the system refuses idle priority ({error.strerror})"
    return None


def _start(
    program: str, arguments: Sequence[int], core: int | None, running: ExitStack
) -> subprocess.Popen[bytes]:
    process = subprocess.Popen(
        [sys.executable, "-I", "-S", Path(__file__).with_name(program), *map(str, arguments)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        bufsize=0,
        process_group=0,  # as for the Java processes
    )
    running.enter_context(process)
    running.callback(_end, process)
    assert process.stdout
    process.stdout.readline()  # its start would otherwise delay the handshake
    if core is not None:
        pin_thread(process.pid, {core})
    return process


def _spin(spinner: subprocess.Popen[bytes]) -> None:
    assert spinner.stdin
    if sys.platform == "linux":
        os.sched_setscheduler(spinner.pid, os.SCHED_IDLE, os.sched_param(0))
        spinner.stdin.write(b"\n")


def _end(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is None:
        with suppress(OSError):  # at idle priority, it needs a free core even to die
            pin_thread(process.pid, allowed_cores())
        process.kill()


def _cpu_of_ended_children_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
