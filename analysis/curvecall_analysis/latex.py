"""A LaTeX tabular that needs no package, with any text safe in it."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

from ._text import one_line

Part = tuple[str, Iterable[Sequence[str]]]  # a title, which may be empty, and its rows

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
    "µ": r"$\mu$",
    "\N{MINUS SIGN}": "$-$",
    "\N{EN DASH}": "--",
}
_SUM_OF_POWERS = re.compile(r"2\^\d+([-+](2\^)?\d+)+")


def write_tabular(
    headings: Sequence[Sequence[str]], parts: Iterable[Part], file: Path, name_columns: int = 1
) -> None:
    file.write_text(tabular(headings, parts, name_columns), encoding="utf-8")


def tabular(headings: Sequence[Sequence[str]], parts: Iterable[Part], name_columns: int = 1) -> str:
    """The headings are rows too. Columns past the names are set to the right."""
    columns = len(headings[0])
    lines = [
        r"{\footnotesize\setlength{\tabcolsep}{3pt}%",
        rf"\begin{{tabular}}{{{'l' * name_columns}{'r' * (columns - name_columns)}}}",
        r"\hline",
        *map(_row, headings),
    ]
    for title, rows in parts:
        lines.append(r"\hline")
        if title:
            lines.append(rf"\multicolumn{{{columns}}}{{l}}{{\emph{{{_text(title)}}}}} \\")
        lines += map(_row, rows)
    return "\n".join([*lines, r"\hline", r"\end{tabular}}", ""])


def unset_characters(text: str) -> str:
    """Those that a table would give as code points."""
    return "".join(dict.fromkeys(char for char in text if _text(char).startswith("[U+")))


def _row(cells: Sequence[str]) -> str:
    # In braces, or a leading [ or * would belong to the line break before it.
    return " & ".join([f"{{{_text(cells[0])}}}", *map(_text, cells[1:])]) + r" \\"


def _text(text: str) -> str:
    if prime := _SUM_OF_POWERS.match(text):
        return "$" + re.sub(r"\^(\d+)", r"^{\1}", prime[0]) + "$" + _text(text[prime.end() :])
    return "".join(_ESCAPES.get(char) or _letter(char) for char in one_line(text))


def _letter(char: str) -> str:
    """pdfLaTeX stops at a character that it has no font for, so that gets its code point."""
    accented = char <= "\xff" and unicodedata.normalize("NFD", char)[0].isascii()
    return char if accented else f"[U+{ord(char):04X}]"
