"""What the user sees: results on stdout, all else on stderr. Text is never read as markup.

Rich is imported late, as a refusal needs none of it.
"""

import json
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from .environment import announce_environment

if TYPE_CHECKING:
    from rich.console import Console

_MOVES_THE_CURSOR = str.maketrans("", "", "\a\b\v\f\r")  # a message may quote the user's input
_WIDEST = 100  # columns
_UNWRAPPED = 1000
_LONGEST_WORD = 22  # of a heading, before it is broken
_GAP = 2  # between columns


def say(message: str) -> None:
    announce_environment()
    print(message.translate(_MOVES_THE_CURSOR), file=sys.stderr)


def print_wrapped(*paragraphs: str) -> None:
    """Breaks between words on a terminal. A log, or a command to copy, gets whole lines."""
    announce_environment()
    for text in paragraphs:
        whole = not sys.stdout.isatty() or "resume" in text.lower()
        _console(soft_wrap=whole, width=_width()).print(text)


def print_json(value: object) -> None:
    announce_environment()
    print(json.dumps(value, indent=2))


def print_table(
    headings: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 99
) -> None:
    """Columns past the first `text_columns` hold numbers, and are never cut or wrapped.

    Those that do not fit go on in a further table, which has the names again.
    """
    from rich import box
    from rich.table import Table

    announce_environment()
    rows = list(rows)
    if len(headings) <= text_columns and not sys.stdout.isatty():
        console = _console(width=_UNWRAPPED)  # a list of words, for grep
    else:
        console = _console(width=_width())
    for part, widths in enumerate(_in_parts(headings, rows, text_columns, console.width)):
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for index, width in widths.items():
            if index < text_columns:
                table.add_column(headings[index], overflow="fold")
            else:
                table.add_column(headings[index], justify="right", width=width, overflow="fold")
        for row in rows:
            table.add_row(*(row[index] for index in widths))
        if part:
            console.print()
        console.print(table)


def _in_parts(
    headings: Sequence[str], rows: Sequence[Sequence[str]], text_columns: int, room: int
) -> list[dict[int, int]]:
    """The columns of each part, with their widths. A heading may break between its words."""
    from rich.cells import cell_len

    def width_of(index: int) -> int:
        name, _, unit = headings[index].partition("\n")
        words = [min(cell_len(word), _LONGEST_WORD) for word in name.split()]
        return max(
            1, *words, min(cell_len(unit), _LONGEST_WORD), *(cell_len(r[index]) for r in rows)
        )

    widths = {index: width_of(index) for index in range(len(headings))}
    names = {index: width for index, width in widths.items() if index < text_columns}
    room -= min(sum(width + _GAP for width in names.values()), room // 2)
    parts, taken = [dict(names)], 0
    for index in range(text_columns, len(headings)):
        if taken and taken + widths[index] > room:
            parts.append(dict(names))
            taken = 0
        parts[-1][index] = widths[index]
        taken += widths[index] + _GAP
    return parts


def _width() -> int:
    return min(shutil.get_terminal_size().columns, _WIDEST) if sys.stdout.isatty() else _WIDEST


@contextmanager
def progress(total: int) -> Iterator[Callable[[str], None]]:
    """Yields a function to call as each step begins. A log gets a line for each, not a bar."""
    from rich import progress as bars

    announce_environment()
    stderr = _console(stderr=True, soft_wrap=True)
    columns = (bars.BarColumn(20), bars.MofNCompleteColumn())
    with bars.Progress(
        *columns,
        bars.TextColumn("{task.description}", markup=False),
        console=stderr,
        transient=True,
        # Redrawn between steps only, as drawing would take a core from the call being timed.
        auto_refresh=False,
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
