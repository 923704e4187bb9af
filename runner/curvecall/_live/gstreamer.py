"""Builds and runs gst-launch commands. No shell ever sees them."""

import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import AbstractContextManager
from pathlib import Path

from .._common.errors import BadInput

_LAUNCH = "gst-launch-1.0"
_INSTALL = "on Debian, install gstreamer1.0-tools, -plugins-base and -plugins-good"
_PATIENCE_S = 20
_POLL_S = 0.02


def require_gstreamer(flag: str) -> None:
    if not shutil.which(_LAUNCH):
        raise BadInput(f"{flag} needs GStreamer's {_LAUNCH}; {_INSTALL}")


def split_description(flag: str, description: str) -> list[str]:
    """Its errors do not quote the description, which may hold passwords."""
    try:
        words = shlex.split(description)
    except ValueError as error:
        raise BadInput(f"{flag}: {str(error).lower()}") from None
    if not words or any(word.startswith("-") for word in words):
        raise BadInput(f"{flag} takes a description of GStreamer elements, and no options")
    return words


def launch_command(*arguments: str) -> list[str]:
    tether = str(Path(__file__).with_name("tether.py"))
    return [sys.executable, "-I", "-S", tether, _LAUNCH, "--no-fault", *arguments]


class Pipeline(AbstractContextManager["Pipeline"]):
    """A running gst-launch, which prints the formats it negotiates. `what` names it in errors."""

    def __init__(self, what: str, *arguments: str) -> None:
        self._what = what
        self._output = tempfile.NamedTemporaryFile(prefix="curvecall")  # noqa: SIM115
        self._process = subprocess.Popen(
            launch_command("--verbose", "--no-position", *arguments),
            stdin=subprocess.PIPE,
            stdout=self._output,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,  # Ctrl-C reaches only the runner, which then stops it cleanly
        )
        self._failure: str | None = None

    def output(self) -> str:
        return Path(self._output.name).read_text(errors="replace")

    def missing_device(self) -> str | None:
        """Without a device, an automatic source or sink only warns, and uses a dummy instead."""
        found = re.search(r"WARNING: from element \S*/GstAuto\w+:\w+: (.*)", self.output())
        return found[1] if found else None

    def await_saying(self, pattern: str) -> re.Match[str]:
        deadline = time.monotonic() + _PATIENCE_S
        while True:
            ended = self._process.poll() is not None
            if found := re.search(pattern, self.output()):
                return found
            if ended:
                raise BadInput(self.stop() or f"{self._what} ended before it gave anything")
            if time.monotonic() > deadline:
                raise BadInput(f"{self._what} gave nothing in {_PATIENCE_S} s")
            time.sleep(_POLL_S)

    def stop(self) -> str | None:
        """Returns why it failed, if it did."""
        assert self._process.stderr
        if not self._process.stderr.closed and (reason := self._process.communicate()[1].strip()):
            hint = f" ({_INSTALL})" if "no element" in reason else ""
            self._failure = f"{self._what} failed: {reason}{hint}"
        return self._failure

    def __exit__(self, *exception: object) -> None:
        self.stop()
        self._output.close()
