"""The process behind `curvecall.run`.

It reads one request from standard input, and writes how the run ended to standard output. All that
the command would print goes to standard error. It stops when its input closes, so it never outlives
its caller.
"""

import fcntl
import json
import os
import select
import signal
import sys
from contextlib import suppress
from io import TextIOWrapper
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from ..__main__ import ending_of, prepare_process
from .._common.errors import BadInput
from .._dashboard.live_page import LivePage
from .._experiment.loading import load_experiment, read_arguments
from .._experiment.protections import refuse_unknown_names


class _Request(NamedTuple):
    experiment: str | None
    resume: str | None
    allow_code: bool
    settings: dict[str, Any]


def main() -> None:
    requests, answers = _take_pipes()
    request = _Request(**json.loads(requests.readline()))
    folder = None

    def command() -> None:
        nonlocal folder
        _stop_when_closed(requests)
        unfinished = request.resume
        with LivePage() as page:
            if unfinished:
                folder, failure = _resume(Path(unfinished), request, page)
            else:
                folder, failure = _run(request, page)
            from .._cli.summary import conclude  # late, so that bad input is refused at once

            conclude(folder, failure, page=page)

    status, complaint = ending_of(command)
    signal.signal(signal.SIGIO, signal.SIG_IGN)
    if status and not complaint:
        complaint = "the run was interrupted"
    ending = {"status": status, "complaint": complaint, "folder": folder and str(folder.absolute())}
    with suppress(BrokenPipeError), answers:
        json.dump(ending, answers)


def _take_pipes() -> tuple[TextIO, TextIO]:
    """Moves them out of the reach of `print`, and of the programs that the run starts."""
    requests, answers = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    for stream in (sys.stdout, sys.stderr):
        assert isinstance(stream, TextIOWrapper)
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    return requests, answers


def _stop_when_closed(pipe: TextIO) -> None:
    """By a signal, as a process with a second thread cannot fork safely to draw its plots."""
    signal.signal(signal.SIGIO, signal.default_int_handler)
    fcntl.fcntl(pipe, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(pipe, fcntl.F_SETFL, os.O_ASYNC)
    if select.select([pipe], [], [], 0)[0]:  # it was closed before that
        raise KeyboardInterrupt


def _run(request: _Request, page: LivePage) -> tuple[Path, str | None]:
    file = Path(request.experiment) if request.experiment else None
    experiment = load_experiment(file, {"allow_code": request.allow_code}, request.settings)
    refuse_unknown_names(experiment)
    from .._execution.run import run_experiment

    return run_experiment(experiment, page=page)


def _resume(folder: Path, request: _Request, page: LivePage) -> tuple[Path, str | None]:
    from .._execution.run import SETTINGS_OF_RESUMING, resume

    given = read_arguments(request.settings)
    needless = [name for name in given if name not in SETTINGS_OF_RESUMING]
    if request.experiment or needless:
        what = needless[0] if needless else "the experiment file"
        raise BadInput(f"resume takes its settings from {folder}, so leave out {what}")
    return resume(folder, given | {"allow_code": request.allow_code}, page=page)


if __name__ == "__main__":
    prepare_process()
    main()
