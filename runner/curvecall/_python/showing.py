"""Shows a run's lines in a notebook, a terminal or a log."""

import sys
from collections.abc import Iterable

from .._common.console import is_step


class Screen:
    """Where it can, it writes each line of progress over the last one."""

    def __init__(self, *, quiet: bool) -> None:
        in_notebook = "ipykernel" in sys.modules
        self._file = sys.stdout if in_notebook else sys.stderr  # a notebook paints errors red
        self._quiet = quiet
        self._overwrites = in_notebook or self._file.isatty()
        self._step_width = 0
        self.last = ""

    def show(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.last = line.rstrip()
            if self._overwrites and is_step(line):
                self._write(self.last, "")
                self._step_width = len(self.last)
            else:
                self._write(self.last, "\n")
                self._step_width = 0

    def close(self) -> None:
        if self._step_width:
            self._write("", "\n")

    def _write(self, text: str, end: str) -> None:
        if not self._quiet:
            start = "\r" if self._step_width else ""
            self._file.write(start + text.ljust(self._step_width) + end)
            self._file.flush()
