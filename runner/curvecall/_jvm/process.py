"""A measured Java process: the server, the client, the relay or a prober."""

import json
import math
import os
import queue
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import TypeVar

from .._common.errors import Failure
from .._common.installation import JARS
from .endings import PLUGIN_FAULT, PluginFault, death_by_signal
from .events import Event, Failed, Launched, Ready, parse_event
from .launch import COMPILER_DIRECTIVES, MEASURED_FLAGS, java_command, java_environment
from .options import without_echo, without_secrets
from .orders import Order
from .running import INHERITED_LOCKS, JAR_BY_PID

_READY_TIMEOUT_S = 300  # long enough to warm up P-521 on a slow, busy host
_STOP_TIMEOUT_S = 10
_WATCH_PERIOD_S = 1
# Where curvecall is installed does not belong in shared results.
_OUR_FOLDERS = re.compile(
    "|".join(re.escape(f"{at}/") for at in (COMPILER_DIRECTIVES.parent, JARS))
)

_Event = TypeVar("_Event", bound=Event)


class _Silent(Failure):
    pass


class JavaProcess(AbstractContextManager["JavaProcess"]):
    """Takes orders and gives events. It stops when its input closes, even if we are killed."""

    def __init__(
        self,
        jar: str,
        first_order: Order,
        enter: Sequence[str] = (),
        main_class: str | None = None,
        flags: Sequence[str] = MEASURED_FLAGS,
        descriptors: Sequence[int] = (),
    ) -> None:
        """`enter` is a command prefix that enters a network namespace."""
        self._name = "link" if jar == "netem" else jar
        self.options: list[str] = []  # as the JVM reports them, once it is ready
        command = java_command(jar, flags, main_class)
        self._errors = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        self._lines: queue.Queue[str | None] = queue.Queue()
        self._process = subprocess.Popen(
            [*enter, *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            encoding="utf-8",
            errors="replace",
            env=java_environment(),
            pass_fds=(*descriptors, *INHERITED_LOCKS),
            # Ctrl-C comes to us, and we stop the processes in order. Not a new session: Linux
            # shares a core equally between sessions, even if one has only an idle-priority spinner.
            process_group=0,
        )
        JAR_BY_PID[self._process.pid] = jar
        self._failed: Failed | None = None
        self._crash_report = ""
        threading.Thread(target=self._read_lines, daemon=True).start()
        self.send(first_order)

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def send(self, order: Order) -> None:
        assert self._process.stdin
        with suppress(BrokenPipeError):  # the next wait for an event says why it died
            print(json.dumps(order.model_dump(mode="json")), file=self._process.stdin, flush=True)

    def events(self, timeout_s: float | None = _READY_TIMEOUT_S) -> Iterator[Event]:
        """Gives events until the process ends, and then raises if it had failed."""
        while True:
            try:
                line = self._lines.get(timeout=timeout_s)
            except queue.Empty:
                raise _Silent(f"the {self._name} did not answer in {timeout_s:.0f} s") from None
            if line is None:
                self._lines.put(None)
                self._await_exit()
                return
            if isinstance(event := parse_event(line), Failed):
                self._failed = event
            yield event

    def expect(self, kind: type[_Event], timeout_s: float | None = _READY_TIMEOUT_S) -> _Event:
        """Skips to the next event of that kind."""
        for event in self.events(timeout_s):
            if isinstance(event, kind):
                return event
        raise Failure(f"the {self._name} ended early")

    def may_get(self, kind: type[_Event], timeout_s: float) -> _Event | None:
        """Like `expect`, where silence is no failure."""
        with suppress(_Silent):
            return self.expect(kind, timeout_s)
        return None

    def watch_for(
        self, kind: type[Event], timeout_s: float | None, others_live: Callable[[], bool]
    ) -> None:
        """Like `expect`, but it gives up once a process that this one needs has ended."""
        deadline = time.monotonic() + (timeout_s or math.inf)
        while others_live():
            if self.may_get(kind, _WATCH_PERIOD_S):
                return
            if time.monotonic() > deadline:
                raise Failure(f"the {self._name} did not answer in {timeout_s:.0f} s")
        raise Failure(f"a process that the {self._name} needs has ended")

    def events_before(self, kind: type[Event]) -> Iterator[Event]:
        for event in self.events():
            if isinstance(event, kind):
                return
            yield event
        raise Failure(f"the {self._name} ended early")

    def await_ready(self) -> Ready:
        """Waits for the end of the warm-up."""
        reported = without_secrets(self.expect(Launched).java_options)
        self.options = [_OUR_FOLDERS.sub("", option) for option in reported]
        ready = self.expect(Ready)
        _give_compilers_only_idle_time(self._process.pid)
        return ready

    def stop(self) -> Iterator[Event]:
        """Tells the process to stop, and gives the events that have not been read."""
        assert self._process.stdin
        with suppress(BrokenPipeError):
            self._process.stdin.close()
        return self.events(_STOP_TIMEOUT_S)

    def __exit__(self, *exception: object) -> None:
        try:
            with suppress(Failure):
                list(self.stop())
        finally:
            self.kill()
            self._errors.close()

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()
        JAR_BY_PID.pop(self._process.pid, None)

    def _await_exit(self) -> None:
        try:
            status = self._process.wait(_STOP_TIMEOUT_S)
        except subprocess.TimeoutExpired:
            raise Failure(f"the {self._name} did not end in {_STOP_TIMEOUT_S} s") from None
        if death := death_by_signal(status, self._crash_report):
            raise Failure(f"the {self._name} {death}")
        if self._failed and status != PLUGIN_FAULT:
            raise Failure(f"{self._name}: {self._failed.message}", self._failed.code)
        if status:  # the JVM itself failed, as when it runs out of memory
            self._errors.seek(0)
            last_line = without_echo(self._errors.read()).rpartition("\n")[2]
            kind = PluginFault if status == PLUGIN_FAULT else Failure
            raise kind(f"{self._name}: {last_line or f'exit status {status}'}")

    def _read_lines(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for line in lines:
                # A JVM option may print lines of its own, and a kill may cut the last one short.
                if line.startswith('{"') and line.endswith("\n"):
                    self._lines.put(line)
                elif line.startswith("#"):
                    self._crash_report += line
        self._lines.put(None)


def _give_compilers_only_idle_time(pid: int) -> None:
    """The JIT never quite finishes, and on few cores it would push a packet's thread aside."""
    # With a single core they could starve inside the JVM, and hold up all its threads.
    if sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1:
        for name in Path(f"/proc/{pid}/task").glob("*/comm"):
            with suppress(OSError):  # the thread has ended, or a sandbox forbids the call
                if "CompilerThre" in name.read_text():
                    os.sched_setscheduler(int(name.parent.name), os.SCHED_IDLE, os.sched_param(0))
