"""The entry point: turns every way of ending into one line and an exit status."""

import signal
import sys
from collections.abc import Callable
from typing import NoReturn

import typer

from curvecall_analysis import ResultsError
from curvecall_curves import LabFailure, LabInputError
from curvecall_netem import LinkError

from ._cli import app
from ._common.console import say
from ._common.errors import BadInput, Failure

_INTERRUPTED = 130


def exit_status(command: Callable[[], int | None]) -> int:
    # SIGINT too: a shell starts its background jobs with that one ignored.
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if ending != signal.SIGHUP or signal.getsignal(ending) != signal.SIG_IGN:  # nohup
            signal.signal(ending, signal.default_int_handler)
    try:
        return command() or 0
    except typer.TyperException as error:
        return _complain(getattr(error, "format_message", error.__str__)(), 2)
    except (BadInput, LabInputError, LinkError, ResultsError) as error:
        return _complain(str(error), 2)
    except (Failure, LabFailure, OSError) as error:
        return _complain(str(error), 1)
    except (KeyboardInterrupt, typer.Abort):
        return _INTERRUPTED


def _complain(message: str, status: int) -> int:
    say(f"curvecall: {' '.join(message.splitlines())}")
    return status


def run_command(arguments: list[str]) -> int:
    return exit_status(
        lambda: app(arguments or ["--help"], prog_name="curvecall", standalone_mode=False)
    )


def main() -> NoReturn:
    sys.exit(run_command(sys.argv[1:]))


if __name__ == "__main__":
    main()
