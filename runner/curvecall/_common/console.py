"""What the user sees: results on stdout, all else on stderr. Text is never read as markup.

Rich is imported late, as a refusal needs none of it.
"""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from .environment import announce_environment

if TYPE_CHECKING:
    from rich.console import Console

_MOVES_THE_CURSOR = str.maketrans("", "", "\a\b\v\f\r")  # a message may quote the user's input
_UNWRAPPED = 1000


def say(message: str) -> None:
    announce_environment()
    print(message.translate(_MOVES_THE_CURSOR), file=sys.stderr)


def print_wrapped(*paragraphs: str) -> None:
    """Breaks between words on a terminal. A log, or a command to copy, gets whole lines."""
    announce_environment()
    for text in paragraphs:
        whole = not sys.stdout.isatty() or "resume" in text.lower()
        _console(soft_wrap=whole).print(text)


def print_json(value: object) -> None:
    announce_environment()
    print(json.dumps(value, indent=2))


def print_table(
    headings: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 99
) -> None:
    """Columns past the first `text_columns` hold numbers, and are never cut or wrapped."""
    from rich import box
    from rich.table import Table

    announce_environment()
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, heading in enumerate(headings):
        if index < text_columns:
            table.add_column(heading, overflow="fold")
        else:
            table.add_column(heading, justify="right", no_wrap=True)
    for row in rows:
        table.add_row(*row)
    width = None if sys.stdout.isatty() else _UNWRAPPED
    _console(width=width).print(table)


@contextmanager
def progress(total: int) -> Iterator[Callable[[str], None]]:
    """Yields a function to call as each step begins. A log gets a line for each, not a bar."""
    from rich import progress as bars

    announce_environment()
    stderr = _console(stderr=True, soft_wrap=True)
    columns = (bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeRemainingColumn())
    with bars.Progress(
        *columns,
        bars.TextColumn("{task.description}", markup=False),
        console=stderr,
        transient=True,
        # Redrawn between steps only, as drawing would take a core from the call being timed.
        auto_refresh=False,
        speed_estimate_period=float("inf"),
        disable=not stderr.is_terminal,
    ) as bar:
        task = bar.add_task("", total=total)
        begun = 0

        def begin(description: str) -> None:
            nonlocal begun
            bar.update(task, completed=begun, description=description, refresh=True)
            begun += 1
            if bar.disable:
                say(f"[{'#' * (20 * (begun - 1) // total):-<20}] {begun}/{total} {description}")

        yield begin


def is_step(line: str) -> bool:
    """Whether it is one that `progress` gives a log."""
    return bool(re.match(r"\[[#-]{20}\] ", line))


def _console(**options: Any) -> "Console":
    from rich.console import Console

    return Console(markup=False, highlight=False, emoji=False, **options)
