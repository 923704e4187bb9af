"""The entry point: turns every way of ending into one line and an exit status."""

import gc
import os
import signal
import sys
from collections.abc import Callable
from io import TextIOWrapper
from itertools import pairwise
from typing import NoReturn

import typer

from ._cli import command_line
from ._common.console import say
from ._common.disk import explained
from ._common.environment import announce_environment, last_word
from ._common.errors import BadInput, Failure
from ._common.scratch import gather_temporary_files

_INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def exit_status(command: Callable[[], int | None]) -> int:
    status, complaint = ending_of(command)
    if complaint is not None:
        say(f"curvecall: {complaint}")
    return status


def ending_of(command: Callable[[], int | None]) -> tuple[int, str | None]:
    """Its exit status, and a line on what went wrong."""
    # SIGINT too: a shell starts its background jobs with that one ignored.
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if ending != signal.SIGHUP or signal.getsignal(ending) != signal.SIG_IGN:  # nohup
            signal.signal(ending, signal.default_int_handler)
    last_word()  # forgets an earlier command of this process
    try:
        status = command() or 0
    except typer.TyperException as error:
        return _complain(getattr(error, "format_message", error.__str__)(), 2)
    except BadInput as error:
        return _complain(explained(error), 2)
    except (KeyboardInterrupt, typer.Abort):
        status = _INTERRUPTED
    except Exception as error:
        return _complain(explained(error), _status_of(error))
    announce_environment()
    return status, None


def _status_of(error: Exception) -> int:
    """Raises it again if it is a bug."""
    # Imported late, as they bring their whole packages.
    from curvecall_analysis import ResultsError
    from curvecall_curves import LabFailure, LabInputError
    from curvecall_netem import LinkError

    if isinstance(error, LabInputError | LinkError | ResultsError):
        return 2
    if isinstance(error, Failure | LabFailure | OSError):
        return 1
    raise error


def _complain(message: str, status: int) -> tuple[int, str]:
    line = " ".join(message.splitlines())
    if taken := last_word():
        line += f" ({taken})"
    return status, line


def run_command(arguments: list[str]) -> int:
    return exit_status(lambda: _run(arguments or ["--help"]))


def _run(arguments: list[str]) -> int | None:
    _refuse_empty(arguments)
    status: int | None = command_line()(arguments, prog_name="curvecall", standalone_mode=False)
    return status


def _refuse_empty(arguments: list[str]) -> None:
    """An unset shell variable leaves one, which would pass for a flag that was not given."""
    for before, word in pairwise(["curvecall", *arguments]):
        if word.startswith("--") and "=" in word:
            before, _, word = word.partition("=")
        if not word.strip():
            raise BadInput(f"the value after {before} is empty: is a shell variable unset?")


def prepare_process() -> None:
    # Imports make many objects and free few, so at Python's own pace collecting them is wasted.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # Our matrices are small, and the threads of NumPy's library would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # it would search every package for them
    gather_temporary_files()


def main() -> NoReturn:
    prepare_process()
    if isinstance(sys.stdout, TextIOWrapper):  # a label may have letters that the locale lacks
        sys.stdout.reconfigure(errors="backslashreplace")
    status = run_command(sys.argv[1:])
    gc.freeze()  # or Python would search all objects once more, as it ends
    sys.exit(status)


if __name__ == "__main__":
    main()
