"""Starts a run in a process of its own, shows what it says, and loads its results."""

import json
import os
import sys
from collections.abc import Iterable, Mapping, Set
from contextlib import closing, suppress
from pathlib import Path
from subprocess import PIPE, Popen
from typing import TYPE_CHECKING, Any

import curvecall_analysis

from .showing import Screen

if TYPE_CHECKING:
    from curvecall_analysis import Frames

_BAD_INPUT = 2  # the command's exit status


class InputError(ValueError):
    """A setting or a file is wrong. The message is one line that names the cause."""


class RunError(RuntimeError):
    """A trial failed, a budget was broken, or the run could not go on."""

    def __init__(self, message: str, results: "Frames | None" = None) -> None:
        super().__init__(message)
        self.results = results
        """What was measured all the same. None if the run did not reach its end."""


def run(
    experiment: str | os.PathLike[str] | None = None,
    *,
    resume: str | os.PathLike[str] | None = None,
    allow_code: bool = False,
    quiet: bool = False,
    **settings: Any,
) -> "Frames":
    """Does what `curvecall run` does, and returns what `load` gives for its results folder.

        results = curvecall.run(suite=["srtp", "ecies"], link="wifi", repeats=5)

    The settings have the names and values of an experiment file, with a dict for each table. They
    beat the environment, which beats the `experiment` file. None leaves a setting out.

    `resume` finishes the run in that folder. `allow_code` permits the commands and libraries that
    a file, a variable or that folder names. `quiet` prints nothing.

    Raises InputError for bad input, and RunError if a trial failed or a budget was broken.
    """
    if not isinstance(allow_code, bool):
        raise InputError(f"allow_code should be True or False, not {allow_code!r}")
    request = {
        "experiment": _path("experiment", experiment),
        "resume": _path("resume", resume),
        "allow_code": allow_code,
        "settings": {name: _plain(name, v) for name, v in settings.items() if v is not None},
    }
    with closing(Screen(quiet=quiet)) as screen:
        ending = _run_in_child(request, screen)
    if ending["status"] == _BAD_INPUT:
        raise InputError(ending["complaint"])
    if not ending["folder"]:
        raise RunError(ending["complaint"])
    results = curvecall_analysis.load(ending["folder"])
    if ending["complaint"]:
        raise RunError(ending["complaint"], results)
    return results


def _path(name: str, value: object) -> str | None:
    if value is None:
        return None
    if not isinstance(value, str | os.PathLike) or not (path := os.fsdecode(value)).strip():
        raise InputError(f"{name} should be a path, not {value!r}")
    return str(Path(path).expanduser())


def _plain(name: str, value: Any) -> object:
    """As TOML would have it."""
    if hasattr(value, "tolist"):  # NumPy's and pandas's numbers and arrays
        value = value.tolist()
    if isinstance(value, str | int | float):
        return value
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Mapping):
        return {str(key): _plain(name, each) for key, each in value.items() if each is not None}
    # A set has no order, and the first arm is the baseline.
    if isinstance(value, Iterable) and not isinstance(value, Set | bytes):
        return [_plain(name, each) for each in value]
    raise InputError(f"{name} takes text, numbers, paths, lists and dicts, not {value!r}")


def _run_in_child(request: Mapping[str, object], screen: Screen) -> dict[str, Any]:
    # A notebook's kernel sets these so that programs draw colours and plots into its cells.
    environment = os.environ | {"TTY_COMPATIBLE": "0", "MPLBACKEND": "agg"}
    with Popen(
        # -P keeps the current folder's files from standing in for our modules.
        [sys.executable, "-P", "-u", "-m", "curvecall._python.child"],
        stdin=PIPE,
        stdout=PIPE,
        stderr=PIPE,
        env=environment,
        encoding="utf-8",
        errors="replace",
        process_group=0,  # so that an interrupt reaches it once, from us
    ) as child:
        assert child.stdin
        assert child.stdout
        assert child.stderr
        try:
            with suppress(BrokenPipeError):  # its last line will say why
                print(json.dumps(request), file=child.stdin, flush=True)
            screen.show(child.stderr)
            child.wait()
        except BaseException:
            try:
                child.stdin.close()  # which stops it as Ctrl-C would
                screen.show(child.stderr)
                child.wait()
            finally:
                child.kill()  # after a second interrupt. What it started ends with it.
                child.wait()
            raise
        if not (answer := child.stdout.read()):
            raise RunError(f"the run died with status {child.returncode}, after: {screen.last}")
    ending: dict[str, Any] = json.loads(answer)
    return ending
