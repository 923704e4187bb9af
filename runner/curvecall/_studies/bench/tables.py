"""The results as rows of text, for the terminal and for bench.tex, and as bench.csv."""

import math
from collections.abc import Sequence
from dataclasses import astuple, fields
from pathlib import Path

from curvecall_analysis.latex import write_tabular
from curvecall_analysis.sheet import write_csv

from .cases import marked
from .measure import Result

HEADINGS = ["operation", "suite", "curve", "engine", "µs", "±", "bytes allocated"]
NAME_COLUMNS = 4


def in_digits(value_us: float, like_us: float | None = None) -> str:
    """At least three significant digits of `like_us`, and never an exponent."""
    places = max(2 - math.floor(math.log10(like_us or value_us)), 0)
    return f"{value_us:,.{places}f}"


def rows_of(results: Sequence[Result]) -> list[list[str]]:
    return [
        [
            marked(each.operation, each.weak),
            (each.suite or "-") + " (does not authenticate)" * (each.authenticates is False),
            each.curve,
            each.engine + each.host_mark,
            in_digits(each.mean_us),
            in_digits(each.error_us, each.mean_us),
            "-" if each.allocated_bytes is None else f"{each.allocated_bytes:,.0f}",
        ]
        for each in results
    ]


def write_tables(results: Sequence[Result], folder: Path) -> None:
    names = (each.name for each in fields(Result))
    write_csv(names, map(astuple, results), folder / "bench.csv")
    headings = [heading[0].upper() + heading[1:] for heading in HEADINGS[:NAME_COLUMNS]]
    headings += ["Mean (µs)", "± 95%", "Bytes allocated"]
    write_tabular([headings], [("", rows_of(results))], folder / "bench.tex", NAME_COLUMNS)
