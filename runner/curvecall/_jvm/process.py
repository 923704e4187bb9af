"""Starts our jars: the tools for one answer, and the measured processes for one call."""

import json
import os
import queue
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Self

from .._common.console import say
from .._common.errors import BadInput, Failure
from .._common.installation import JARS
from .options import (
    OLDEST_JAVA,
    refuse_old_java,
    refuse_unusable_options,
    without_echo,
    without_secrets,
)

# A small heap that is touched in advance keeps the collector's pauses short.
MEASURED_FLAGS = (
    "-XX:+UseSerialGC",
    "-Xms64m",
    "-Xmx64m",
    "-XX:+AlwaysPreTouch",
    "-XX:MaxDirectMemorySize=128m",
    "-XX:-UseDynamicNumberOfCompilerThreads",
    "-XX:-UseFPUForSpilling",  # wide arithmetic spills often, and the stack is the quicker place
    "-XX:+ExitOnOutOfMemoryError",
)
MANY_CALLS_FLAGS = (*MEASURED_FLAGS, "-Xmx1g")  # the heap grows only as calls need it
_QUICK_START_FLAGS = ("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")
# The JVM's own warnings would otherwise go to stdout, among our JSON.
_COMMON_FLAGS = ("-XX:-UsePerfData", "-Xlog:disable", "-XX:+DisplayVMOutputToStderr")

READY_TIMEOUT_S = 300  # warming up P-521 on a slow, busy host
_STOP_TIMEOUT_S = 10


def java_command(jar: str, flags: Sequence[str], main_class: str | None = None) -> list[str]:
    home = os.environ.get("JAVA_HOME")
    java = shutil.which(Path(home, "bin", "java") if home else "java")
    if not java:
        raise BadInput(
            f"JAVA_HOME is {home}, which has no bin/java: correct it or unset it"
            if home
            else f"no java found on the PATH: install Java {OLDEST_JAVA} or later"
        )
    if not (JARS / f"{jar}.jar").exists():
        raise BadInput(f"{jar}.jar is not built: start with ./curvecall, which builds it")
    path = str(JARS / f"{jar}.jar")
    entry = ["-cp", path, main_class] if main_class else ["-jar", path]
    return [*_checked((java, *_COMMON_FLAGS, *flags)), *entry]


@cache
def _checked(command: tuple[str, ...]) -> tuple[str, ...]:
    refuse_unusable_options(command)
    return command


def check_java() -> None:
    """Refuses now what would make every measured process fail."""
    java_command("tools", MEASURED_FLAGS)


def _environment() -> dict[str, str]:
    """The JVM encodes file names by the locale."""
    return os.environ | {"LC_ALL": "C.UTF-8"}


def run_jar(
    jar: str, *arguments: str, stdin: bytes = b"", flags: Sequence[str] = _QUICK_START_FLAGS
) -> bytes:
    command = java_command(jar, flags)
    done = subprocess.run(
        [*command, *arguments],
        input=stdin,
        capture_output=True,
        env=_environment(),
    )
    message = without_echo(done.stderr.decode(errors="replace"))
    if done.returncode == 1:
        refuse_old_java(command[0])
    if done.returncode:
        raise BadInput(message.splitlines()[-1]) if done.returncode == 2 else Failure(message)
    for line in message.splitlines():
        if line.startswith("warning: "):
            say(line)
    return done.stdout


def ask_tool(*arguments: str) -> Any:
    return json.loads(run_jar("tools", *arguments))


def _give_compilers_only_idle_time(pid: int) -> None:
    """The JIT never quite finishes, and on few cores it would push a packet's thread aside."""
    # With a single core they could starve inside the JVM, and hold up all its threads.
    if sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1:
        for name in Path(f"/proc/{pid}/task").glob("*/comm"):
            with suppress(OSError):  # the thread has ended, or a sandbox forbids the call
                if "CompilerThre" in name.read_text():
                    os.sched_setscheduler(int(name.parent.name), os.SCHED_IDLE, os.sched_param(0))


class JavaProcess:
    """Takes lines of JSON, gives events, and stops when its input closes, even if we are killed."""

    def __init__(
        self,
        jar: str,
        settings: Mapping[str, object],
        enter: Sequence[str] = (),
        main_class: str | None = None,
        flags: Sequence[str] = MEASURED_FLAGS,
    ) -> None:
        self._name = "link" if jar == "netem" else jar
        self.options: list[str] = []  # as the JVM reports them, once it is ready
        command = java_command(jar, flags, main_class)
        self._errors = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        self._events: queue.Queue[str] = queue.Queue()
        self._process = subprocess.Popen(
            [*enter, *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            encoding="utf-8",
            env=_environment(),
            start_new_session=True,  # Ctrl-C comes to us, and we stop the processes in order
        )
        threading.Thread(target=self._read_events, daemon=True).start()
        self.send(settings)

    def send(self, order: Mapping[str, object]) -> None:
        assert self._process.stdin
        with suppress(BrokenPipeError):  # the next wait says why it died
            print(json.dumps(order), file=self._process.stdin, flush=True)

    def events(self, timeout_s: float | None = READY_TIMEOUT_S) -> Iterator[tuple[str, Any]]:
        """Each event's name and details, until the process ends. Raises then if it had failed."""
        while True:
            try:
                line = self._events.get(timeout=timeout_s)
            except queue.Empty:
                raise Failure(f"the {self._name} did not answer in {timeout_s:.0f} s") from None
            if not line:
                self._events.put(line)
                self._finish()
                return
            # A JVM option may print a line of its own at any time.
            if line.startswith('{"'):
                told = json.loads(line)
                yield told["event"], told["details"]

    def expect(self, event: str, timeout_s: float | None = READY_TIMEOUT_S) -> Any:
        """The details of the next event of that name."""
        for name, details in self.events(timeout_s):
            if name == event:
                return details
        raise Failure(f"the {self._name} ended early")

    def await_ready(self) -> Any:
        """Waits for the end of the warm-up."""
        self.options = without_secrets(self.expect("java_options"))
        details = self.expect("ready")
        _give_compilers_only_idle_time(self._process.pid)
        return details

    def _finish(self) -> None:
        """Waits for the process to end, and raises its last words if it failed."""
        try:
            status = self._process.wait(_STOP_TIMEOUT_S)
        except subprocess.TimeoutExpired:
            raise Failure(f"the {self._name} did not end in {_STOP_TIMEOUT_S} s") from None
        if status < 0:
            raise Failure(f"the {self._name} was killed by signal {-status}")
        if status:
            self._errors.seek(0)
            last_words = without_echo(self._errors.read()).rpartition("\n")[2]
            raise Failure(f"{self._name}: {last_words or f'exit status {status}'}")

    def last_events(self) -> Iterator[tuple[str, Any]]:
        """Tells the process to stop, and gives the events that have not been read."""
        self._close_input()
        return self.events(_STOP_TIMEOUT_S)

    def stop(self) -> None:
        self._close_input()
        self._finish()

    def close(self) -> None:
        try:
            with suppress(Failure):
                self.stop()
        finally:
            self._process.kill()
            self._process.wait()
            self._errors.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _close_input(self) -> None:
        assert self._process.stdin
        with suppress(BrokenPipeError):
            self._process.stdin.close()

    def _read_events(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for line in lines:
                self._events.put(line)
        self._events.put("")
