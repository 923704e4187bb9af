"""Rows of numbers, as a script or a spreadsheet saves them."""

import csv
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .._errors import LinkError
from .dates import MOMENT
from .series import Floats, Ints

MOST_ROWS = 5_000_000

_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?", re.ASCII | re.IGNORECASE)
_BEFORE_A_CLOCK = re.compile(r" +\d\d?:\d\d", re.ASCII)
_GROUPED = re.compile(r"[1-9]\d{0,2}[,.]\d{3}", re.ASCII)
_UNIT = re.compile(r"[(\[]?([mnuμ]?s|%|-)?[)\]]?")
_GROUPED_WITH_DECIMALS = re.compile(r"\d{1,3}([ ,.'])\d{3}(?:\1\d{3})*(?!\1)[.,]\d+", re.ASCII)
_LOST = {"", "nan", "na", "n/a", "#n/a", "null", "none", "-", "lost", "timeout", "-1"}
_SAMPLED = 200  # lines, to find the separator


@dataclass(frozen=True)
class Table:
    header: list[str]  # empty if it has none
    columns: Sequence[Sequence[str]]
    lines: Ints  # of each row in the file

    @property
    def width(self) -> int:
        return len(self.columns)

    def has_dates(self, column: int) -> bool:
        return bool(MOMENT.fullmatch(self.columns[column][0].strip()))

    def numbers(self, column: int, *, may_be_lost: bool = False) -> Floats:
        """NaN for a lost packet."""
        cells = self.columns[column]
        try:
            values = np.array(cells, dtype=np.float64)
            if np.isfinite(values).all():
                return np.where(may_be_lost & (values == -1), np.nan, values)
        except ValueError:
            pass
        texts = [cell.strip() for cell in cells]
        commas = [text for text in texts if "," in text]
        # Other cells may show that a comma marks decimals. A point is then unclear in its turn.
        unclear = commas if all(map(_GROUPED.fullmatch, commas)) else []
        unclear = unclear or [t for t in texts if commas and "." in t and _GROUPED.fullmatch(t)]
        if unclear:
            raise LinkError(
                f"line {self.lines[texts.index(unclear[0])]} has {unclear[0]!r}, which could show "
                "decimals or thousands: save it with decimal points and no grouping"
            )
        pairs = zip(texts, self.lines, strict=True)
        return np.array([_number(text, line, may_be_lost) for text, line in pairs])


def read_table(text: str) -> Table:
    """Skips blank rows, comments, and the lines above the first row with a number."""
    lines = text.splitlines()
    if len(lines) > MOST_ROWS:
        raise LinkError(f"it is over the limit of {MOST_ROWS:,} lines")
    if "".join(lines).isdecimal() and all(lines):  # the usual Mahimahi trace, which can be long
        return Table([], [lines], np.arange(1, len(lines) + 1))
    kept = [n for n, line in enumerate(lines) if (s := line.strip(' \t,;|"')) and s[0] != "#"]
    separator = _separator([lines[n] for n in kept[-_SAMPLED:]])
    rows = _split([lines[n] for n in kept], separator)
    first = next((place for place, row in enumerate(rows) if _is_data(row, separator)), None)
    if first is None:
        raise LinkError(_why_no_rows(lines, kept))
    above = [line.lstrip("# ") for line in lines[: kept[first]] if line.strip(' \t,;|"#')]
    header = [cell.strip() for row in _split(above[-1:], separator) for cell in row]
    if above[1:] and separator and all(_UNIT.fullmatch(cell) for cell in header):
        [names] = _split(above[-2:-1], separator)
        header = [f"{name} {unit}" for name, unit in zip(names, header, strict=False)]
    rows, numbers = rows[first:], np.array(kept[first:]) + 1
    width = max(map(len, rows))
    if separator is None and min(map(len, rows)) < width:
        short = next(n for n, row in zip(numbers, rows, strict=True) if len(row) != len(rows[0]))
        raise LinkError(f"line {short} has another number of columns than line {numbers[0]}")
    if separator is None:  # a unit in brackets belongs to the name before it
        header = re.findall(r"[^\s(\[]+(?: ?[(\[][^)\]]*[)\]])?", " ".join(header))
    columns = [[row[at] if at < len(row) else "" for row in rows] for at in range(width)]
    used = [at for at, column in enumerate(columns) if any(map(str.strip, column))]
    fits = len(header) == width if separator is None else len(header) > used[-1]
    return Table([header[at] for at in used] if fits else [], [columns[at] for at in used], numbers)


def _why_no_rows(lines: Sequence[str], kept: Sequence[int]) -> str:
    if not (numeric := [n for n in kept if re.search(r"\d", lines[n])]):
        return "it holds no rows of numbers" if kept else "it is empty"
    middle = numeric[len(numeric) // 2]
    return (
        f"it is no output of ping, fping or irtt, and line {middle + 1} is no row of a table: "
        f"{lines[middle][:100]!r}. Save it as CSV with the columns time_s and rtt_ms"
    )


def _separator(lines: Sequence[str]) -> str | None:
    """None for spaces. A comma comes last, as beside another separator it marks decimals."""
    for separator in "\t;|":
        if 2 * sum(separator in line for line in lines) > len(lines):
            return separator
    spaced = [line for line in lines if re.search(r"\d +[-\d]", _BEFORE_A_CLOCK.sub("", line))]
    with_commas = [line for line in lines if "," in line]
    return "," if 2 * len(with_commas) > len(lines) and 2 * len(spaced) <= len(lines) else None


def _split(lines: Sequence[str], separator: str | None) -> list[list[str]]:
    if separator is None:
        return [line.replace('"', " ").split() for line in lines]
    try:
        rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise LinkError(f"it is not a table: {error}") from None
    if len(rows) != len(lines):
        raise LinkError("a quotation mark in it is not closed on its line")
    return rows


def _is_data(row: Sequence[str], separator: str | None) -> bool:
    """A title may hold a number too, but is mostly words."""
    cells = [cell.strip() for cell in row if cell.strip()]
    numeric = [bool(_NUMBER.fullmatch(cell) or MOMENT.fullmatch(cell[:60])) for cell in cells]
    if separator and any(numeric[:1]):  # so that a damaged first row is refused, not skipped
        return True
    lost = [cell.lower() in _LOST for cell in cells]
    return sum(numeric) > 1 + (len(cells) > 2 * sum(numeric)) or (
        any(numeric) and sum(numeric) + sum(lost) == len(cells)
    )


def _number(text: str, line: int, may_be_lost: bool) -> float:
    if may_be_lost and text.lower() in _LOST:
        return math.nan
    if grouped := _GROUPED_WITH_DECIMALS.fullmatch(text):
        text = text.replace(grouped[1], "")
    if not _NUMBER.fullmatch(text) or not math.isfinite(value := float(text.replace(",", "."))):
        raise LinkError(f"line {line} has {text[:40]!r} in place of a number")
    return value
