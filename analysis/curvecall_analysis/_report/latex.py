"""summary.tex and typical.tex: each a tabular that needs no package."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path

from .._metrics.metric import TableName
from .._text import one_line
from .tables import NO_FIGURE, Table, columns_of

_ESCAPES = {
    **{char: f"\\{char}" for char in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "-": "-{}",  # two would join into a dash
    "±": r"$\pm$",
    NO_FIGURE: "--",
}


def write_latex(name: TableName, tables: Sequence[tuple[str, Table]], file: Path) -> None:
    """Takes each group's title and its table of that name."""
    columns = columns_of(name)
    words = [column.heading.partition(" ") for column in columns]
    units = [column.metric.unit.symbol for column in columns]
    lines = [
        r"{\footnotesize\setlength{\tabcolsep}{3pt}%",
        rf"\begin{{tabular}}{{l{'r' * len(columns)}}}",
        r"\hline",
        _row("Arm", [first for first, _, _ in words]),
        _row("", [rest for _, _, rest in words]),
        _row("", [f"({unit})" if unit else "" for unit in units]),
    ]
    for title, table in tables:
        heading = rf"\emph{{{_text(title)}}}"
        lines += [r"\hline", rf"\multicolumn{{{len(columns) + 1}}}{{l}}{{{heading}}} \\"]
        for member, readings in table.rows:
            cells = [f"{reading.text} {reading.bound}" for reading in readings]
            lines.append(_row(member.results.marked(member.name), cells))
    file.write_text("\n".join([*lines, r"\hline", r"\end{tabular}}", ""]), encoding="utf-8")


def _row(name: str, cells: Sequence[str]) -> str:
    # In braces, or a leading [ or * would belong to the line break before it.
    return " & ".join([f"{{{_text(name)}}}", *map(_text, cells)]) + r" \\"


def _text(text: str) -> str:
    return "".join(_ESCAPES.get(char) or _letter(char) for char in one_line(text))


def _letter(char: str) -> str:
    """pdfLaTeX stops at a character that it has no font for, so that gets its code point."""
    accented = char <= "\xff" and unicodedata.normalize("NFD", char)[0].isascii()
    return char if accented else f"[U+{ord(char):04X}]"
